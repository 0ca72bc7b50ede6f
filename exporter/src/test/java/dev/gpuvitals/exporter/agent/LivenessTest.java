package dev.gpuvitals.exporter.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LivenessTest {
    private static final Map<String, String> UNDER_A_WATCHDOG =
            Map.of("NOTIFY_SOCKET", "/run/systemd/notify", "WATCHDOG_USEC", "60000000");

    private final List<String> done = new ArrayList<>();
    private Optional<String> stall = Optional.empty();
    private long seconds;

    @Test
    void aStallIsPublishedAndStarvesTheWatchdog() {
        Liveness liveness = liveness(UNDER_A_WATCHDOG);
        run(liveness, 30);
        assertThat(done).containsExactly("READY=1", "WATCHDOG=1", "WATCHDOG=1");

        done.clear();
        stall = Optional.of("stuck");
        run(liveness, 100);
        assertThat(done).containsExactly("publish");

        stall = Optional.empty();
        run(liveness, 1);
        assertThat(done).containsExactly("publish", "publish", "WATCHDOG=1");
    }

    @Test
    void onlyAnUnbrokenStallEndsTheAgent() {
        Liveness liveness = liveness(Map.of());
        stall = Optional.of("stuck");
        run(liveness, Liveness.LOOKS_BEFORE_GIVING_UP - 1);
        stall = Optional.empty();
        run(liveness, 1);
        stall = Optional.of("stuck");
        run(liveness, Liveness.LOOKS_BEFORE_GIVING_UP - 1);
        assertThat(done).containsOnly("publish");

        run(liveness, 1);
        assertThat(done).endsWith("give up");
    }

    @Test
    void aUnitWithoutAWatchdogHearsOnlyThatItIsReady() {
        run(liveness(Map.of("NOTIFY_SOCKET", "/run/systemd/notify")), 1000);

        assertThat(done).containsExactly("READY=1");
    }

    private Liveness liveness(Map<String, String> env) {
        Systemd systemd = new Systemd(env, done::add, () -> TimeUnit.SECONDS.toNanos(seconds));
        systemd.ready();
        return new Liveness(() -> stall, () -> done.add("publish"), systemd::stillWorking, () -> done.add("give up"));
    }

    private void run(Liveness liveness, int looks) {
        for (int look = 0; look < looks; look++) {
            seconds++;
            liveness.run();
        }
    }
}

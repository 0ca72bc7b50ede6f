package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

class UnitLogFuzzTest extends FuzzSuite {
    private static final Instant NOW = Instant.parse("2026-03-02T00:00:00Z");

    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(FuzzTarget.ofText("unit-log", UnitLogFuzzTest::read, """
                Mar  1 12:00:00 node systemd[1]: Starting containerd.service - containerd container runtime...
                Mar  1 12:00:01 node containerd[7]: msg="starting containerd" version=v1.6.20 config={auth}
                2026-03-01T12:01:30.1+0100 node systemd[1]: containerd.service: start operation timed out.
                2026-03-01 12:01:35Z node systemd[1]: containerd.service: Scheduled restart job
                Mar  1 12:03:00 node systemd[1]: containerd.service: Main process exited, status=1/FAILURE
                """));
    }

    private static void read(String log) {
        UnitHistory history = UnitLogParser.parse(log, Flavor.CONTAINERD, ZoneOffset.UTC, Instant.EPOCH, NOW);
        history.longestGapInStreak();
        for (UnitHistory.Failure failure : history.failures()) {
            assertThat(failure.how() + failure.lastLine()).hasSizeLessThan(1000).doesNotContainPattern("\\p{Cc}");
        }
    }
}

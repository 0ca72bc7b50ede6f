package dev.gpuvitals.health.fact;

import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the time of boot again only when the wall clock has been set. It stands in {@code /proc/stat}, for which the
 * kernel adds up every interrupt on every processor. Any thread may call it.
 */
final class BootWatch {
    /** The kernel gives that time in whole seconds, and a check may run some time after its round began. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    private volatile @Nullable Reading last;

    Optional<Boot> read(HostRoot host, Instant now) throws IOException {
        Reading before = last;
        Optional<Duration> uptime = before == null ? Optional.empty() : Boot.readUptime(host);
        if (before != null && uptime.isPresent() && before.explains(uptime.get(), now)) {
            return Optional.of(new Boot(before.boot().at(), uptime.get()));
        }
        Optional<Boot> boot = Boot.read(host, now);
        last = boot.map(read -> new Reading(read, now)).orElse(null);
        return boot;
    }

    private record Reading(Boot boot, Instant at) {
        /** Whether both clocks have gone on since, and equally far. */
        boolean explains(Duration uptime, Instant now) {
            Duration passed = uptime.minus(boot.uptime());
            return passed.compareTo(SLACK) > 0
                    && Duration.between(at, now).minus(passed).abs().compareTo(SLACK) < 0;
        }
    }
}

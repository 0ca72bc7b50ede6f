package dev.gpuvitals.health.host;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The host's current boot.
 *
 * @param at when it began, by the wall clock as it stands now
 * @param uptime its age when it was read, which in a copied tree is when the copy was made
 */
public record Boot(Instant at, Duration uptime) {
    private static final Pattern BOOT_TIME = Pattern.compile("^btime (\\d{1,11})$", Pattern.MULTILINE);
    private static final Pattern UPTIME = Pattern.compile("(\\d{1,10})(?:\\.(\\d\\d))?\\b");

    /** Empty under a root with no {@code /proc}. Where one of the two files is missing, {@code now} fills in. */
    public static Optional<Boot> read(HostRoot host, Instant now) throws IOException {
        Optional<Duration> uptime = readUptime(host);
        return host.text("/proc/stat")
                .map(BOOT_TIME::matcher)
                .filter(Matcher::find)
                .map(line -> Instant.ofEpochSecond(Long.parseLong(line.group(1))))
                .or(() -> uptime.map(now::minus))
                .map(at -> new Boot(at, uptime.orElseGet(() -> Duration.between(at, now))));
    }

    /** The time since boot; empty under a root with no {@code /proc}. */
    public static Optional<Duration> readUptime(HostRoot host) throws IOException {
        return host.text("/proc/uptime")
                .map(UPTIME::matcher)
                .filter(Matcher::lookingAt)
                .map(Boot::duration);
    }

    /** The kernel's random name for this boot. */
    public static Optional<String> id(HostRoot host) throws IOException {
        return host.value("/proc/sys/kernel/random/boot_id").filter(id -> !id.isEmpty());
    }

    private static Duration duration(Matcher uptime) {
        String hundredths = uptime.group(2);
        return Duration.ofSeconds(Long.parseLong(uptime.group(1)))
                .plusMillis(hundredths == null ? 0 : 10 * Long.parseLong(hundredths));
    }
}

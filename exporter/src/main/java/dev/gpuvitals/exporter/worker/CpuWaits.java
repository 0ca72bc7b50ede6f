package dev.gpuvitals.exporter.worker;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long this process's threads were ready to run and got no CPU, as under a cgroup's limit. One thread uses it. */
final class CpuWaits {
    /** Nanoseconds on a CPU, nanoseconds waiting for one, and the number of turns. */
    private static final Pattern SCHEDSTAT = Pattern.compile("\\d+ (\\d{1,18}) \\d+\\s*");

    private final Path tasks;
    private Map<Path, Long> before = Map.of();

    /** @param tasks {@code /proc/self/task} */
    CpuWaits(Path tasks) {
        this.tasks = tasks;
    }

    /** The longest wait of any thread since the last look: embedded DCGM works on threads of its own. */
    Duration sinceLastLook() {
        Map<Path, Long> now = new HashMap<>();
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(tasks)) {
            for (Path thread : threads) {
                read(thread, now);
            }
        } catch (IOException unreadable) {
            return Duration.ZERO;
        }
        long longest = 0;
        for (Map.Entry<Path, Long> thread : now.entrySet()) {
            longest = Math.max(longest, thread.getValue() - before.getOrDefault(thread.getKey(), 0L));
        }
        before = now;
        return Duration.ofNanos(longest);
    }

    private static void read(Path thread, Map<Path, Long> waits) {
        try {
            Matcher numbers = SCHEDSTAT.matcher(Files.readString(thread.resolve("schedstat")));
            if (numbers.matches()) {
                waits.put(thread, Long.parseLong(numbers.group(1)));
            }
        } catch (IOException ended) {
            // The thread is gone, or the kernel keeps no such figures.
        }
    }
}

package dev.gpuvitals.exporter.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How much memory a worker may hold. It must end before the cgroup is full, because the kubelet has the kernel kill
 * every process of a container together. For the same reason its {@code oom_score_adj} is not raised. No rlimit can
 * stand in: those count address space, and the stacks of DCGM's threads alone take several times what it holds.
 */
final class MemoryBudget {
    /** For the agent, and for a {@code doctor} beside it. */
    private static final long RESERVE_MIB = 256;

    /** Four times what DCGM is reported to take on real GPUs. */
    private static final long WITHOUT_LIMIT_MIB = 2048;

    /** About as fast as the kernel hands a thread fresh pages. */
    private static final long FILL_MIB_PER_MILLI = 2;

    private static final long SHORTEST_WAIT_MILLIS = 40;

    private MemoryBudget() {}

    /** How long a worker may go unwatched, since it could not use up this much room sooner. */
    static Duration timeToFill(long roomMib) {
        return Duration.ofMillis(Math.max(SHORTEST_WAIT_MILLIS, roomMib / FILL_MIB_PER_MILLI));
    }

    /** In MiB; 0 for none. */
    static long configured() {
        Long set = Long.getLong("gpuvitals.worker.memory");
        return set == null ? under(Path.of("/")) : Math.max(0, set);
    }

    /** From this process's own cgroup, so the root is never the host root. */
    static long under(Path root) {
        long limit = Long.MAX_VALUE;
        for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
            String[] parts = line.split(":", 3);
            if (parts.length == 3 && parts[1].isEmpty()) {
                limit = Math.min(limit, tightest(root.resolve("sys/fs/cgroup"), parts[2], "memory.max"));
            } else if (parts.length == 3 && List.of(parts[1].split(",", -1)).contains("memory")) {
                limit = Math.min(
                        limit, tightest(root.resolve("sys/fs/cgroup/memory"), parts[2], "memory.limit_in_bytes"));
            }
        }
        long mib = limit >> 20;
        return limit == Long.MAX_VALUE ? WITHOUT_LIMIT_MIB : Math.max(1, mib - Math.min(RESERVE_MIB, mib * 3 / 8));
    }

    /** A limit may be set on any ancestor, and a container may see its own cgroup as the mount's root. */
    private static long tightest(Path mount, String cgroup, String file) {
        Path folder = mount;
        long limit = limitIn(folder.resolve(file));
        for (String name : cgroup.split("/", -1)) {
            if (name.equals("..") || !name.matches("[ -~]*")) {
                break;
            }
            folder = folder.resolve(name);
            limit = Math.min(limit, limitIn(folder.resolve(file)));
        }
        return limit;
    }

    /** No limit is "max" in cgroup v2, and a number of 19 digits in v1. */
    private static long limitIn(Path file) {
        String text = read(file).strip();
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MAX_VALUE;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException absent) {
            return "";
        }
    }
}

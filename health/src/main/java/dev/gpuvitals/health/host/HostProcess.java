package dev.gpuvitals.health.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A living process of the host.
 *
 * @param comm the kernel's name for it, at most 15 characters
 * @param argv its command line, which may hold secrets
 */
public record HostProcess(int pid, String comm, List<String> argv, Duration startedAfterBoot) {
    private static final int MAX_BYTES = 128 << 10;

    /** The name may hold brackets and line ends, so it runs to the last bracket. The start time is field 22. */
    private static final Pattern STAT =
            Pattern.compile("\\d+ \\((.{0,64})\\) (\\S)(?: [^ )]+){18} (\\d{1,15})\\b[^)]*", Pattern.DOTALL);

    /** Linux reports 100 ticks a second on every architecture that has an NVIDIA driver. */
    private static final long MILLIS_A_TICK = 10;

    public HostProcess {
        argv = List.copyOf(argv);
    }

    /** Empty if it has ended, zombies included. */
    public static Optional<HostProcess> read(HostRoot host, int pid) throws IOException {
        Matcher stat = STAT.matcher(file(host, pid, "stat"));
        if (!isAlive(stat)) {
            return Optional.empty();
        }
        String line = file(host, pid, "cmdline");
        List<String> argv = line.isEmpty() ? List.of() : List.of(line.split("\0", 0));
        return Optional.of(new HostProcess(pid, stat.group(1), argv, started(stat)));
    }

    /** Whether this very process still runs. It reads less than {@link #read}. */
    public boolean isRunning(HostRoot host) throws IOException {
        Matcher stat = STAT.matcher(file(host, pid, "stat"));
        return isAlive(stat) && stat.group(1).equals(comm) && started(stat).equals(startedAfterBoot);
    }

    private static boolean isAlive(Matcher stat) {
        return stat.matches() && !stat.group(2).equals("Z") && !stat.group(2).equals("X");
    }

    private static Duration started(Matcher stat) {
        return Duration.ofMillis(Long.parseLong(stat.group(3)) * MILLIS_A_TICK);
    }

    /** Whether it has one of these names. The kernel cuts names to 15 characters, and so does this. */
    public boolean isNamed(String... programs) {
        return isNameOf(comm, programs);
    }

    static boolean isNameOf(String comm, String... programs) {
        for (String program : programs) {
            if (comm.length() == Math.min(15, program.length()) && program.startsWith(comm)) {
                return true;
            }
        }
        return false;
    }

    /** The value of the last {@code --name value} or {@code --name=value}; the names carry their dashes. */
    public Optional<String> option(String... names) {
        String value = null;
        for (int i = 1; i < argv.size(); i++) {
            for (String name : names) {
                if (argv.get(i).startsWith(name + "=")) {
                    value = argv.get(i).substring(name.length() + 1);
                } else if (argv.get(i).equals(name) && i + 1 < argv.size()) {
                    value = argv.get(i + 1);
                }
            }
        }
        return Optional.ofNullable(value);
    }

    /** A process that ends in the middle of a read gives ESRCH, which Java has no type for. */
    static String file(HostRoot host, int pid, String name) throws IOException {
        try {
            return host.head("/proc/" + pid + "/" + name, MAX_BYTES)
                    .map(bytes -> new String(bytes, UTF_8))
                    .orElse("");
        } catch (AccessDeniedException denied) {
            throw denied;
        } catch (IOException ended) {
            return "";
        }
    }
}

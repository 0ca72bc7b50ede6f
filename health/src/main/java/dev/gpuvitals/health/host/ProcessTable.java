package dev.gpuvitals.health.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The names of the host's processes at one moment. Details are read only for those that are asked for.
 *
 * <p>Reading thousands of names takes a tenth of a second, so each table starts from the one before. It reads the new
 * and the young, which may yet exec another program, and a share of the others in turn.
 */
public final class ProcessTable {
    /** How many old names each scan reads again. A table of up to this size is always exact. */
    private static final int REREAD = 64;

    private static final int YOUNG_FOR_SCANS = 12;

    private final HostRoot host;
    private final Map<Integer, Name> names;
    private final long scan;

    private ProcessTable(HostRoot host, Map<Integer, Name> names, long scan) {
        this.host = host;
        this.names = names;
        this.scan = scan;
    }

    static ProcessTable empty(HostRoot host) {
        return new ProcessTable(host, Map.of(), 0);
    }

    /** False where the root has no {@code /proc}, or hides process 1: then an absent process proves nothing. */
    public boolean isVisible() {
        return names.containsKey(1);
    }

    /** Whether these are the host's processes, and not only those of the container that the agent runs in. */
    public boolean showsHost() {
        return hasName(2, "kthreadd") || hasName(1, "systemd") || hasName(1, "init");
    }

    /** The processes with one of these names, oldest first. The kernel cuts names to 15 characters, and so does this. */
    public List<HostProcess> named(String... programs) throws IOException {
        List<String> comms = new ArrayList<>();
        for (String program : programs) {
            comms.add(program.substring(0, Math.min(15, program.length())));
        }
        return matching(comms::contains);
    }

    /** The processes whose name passes a test, oldest first. */
    public List<HostProcess> matching(Predicate<String> comm) throws IOException {
        List<HostProcess> found = new ArrayList<>();
        for (Map.Entry<Integer, Name> entry : names.entrySet()) {
            if (comm.test(entry.getValue().comm())) {
                HostProcess.read(host, entry.getKey())
                        .filter(process -> comm.test(process.comm()))
                        .ifPresent(found::add);
            }
        }
        found.sort(Comparator.comparing(HostProcess::startedAfterBoot).thenComparing(HostProcess::pid));
        return found;
    }

    public List<Integer> pids() {
        return names.keySet().stream().sorted().toList();
    }

    /** A table with every name read anew, for a check that is about to raise an alarm over an absent process. */
    public ProcessTable exact() throws IOException {
        return empty(host).next();
    }

    ProcessTable next() throws IOException {
        List<String> entries = host.list("/proc");
        Map<Integer, Name> next = new HashMap<>(2 * entries.size());
        int turns = Math.max(1, (names.size() + REREAD - 1) / REREAD);
        for (String entry : entries) {
            if (!isPid(entry)) {
                continue;
            }
            int pid = Integer.parseInt(entry);
            Name name = names.get(pid);
            if (name == null || scan < name.youngUntil() || pid % turns == scan % turns) {
                long youngUntil = name != null ? name.youngUntil() : scan == 0 ? 0 : scan + YOUNG_FOR_SCANS;
                name = new Name(HostProcess.file(host, pid, "comm").stripTrailing(), youngUntil);
            }
            next.put(pid, name);
        }
        return new ProcessTable(host, next, scan + 1);
    }

    private boolean hasName(int pid, String comm) {
        Name name = names.get(pid);
        return name != null && name.comm().equals(comm);
    }

    private static boolean isPid(String entry) {
        for (int i = 0; i < entry.length(); i++) {
            if (entry.charAt(i) < '0' || entry.charAt(i) > '9') {
                return false;
            }
        }
        return entry.length() <= 9;
    }

    private record Name(String comm, long youngUntil) {}
}

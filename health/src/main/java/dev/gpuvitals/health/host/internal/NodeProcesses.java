package dev.gpuvitals.health.host.internal;

import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.ProcessTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Picks the node's own processes out of all that have a name, since anyone can give a process any name. What a copied
 * tree does not say of a process is not held against it.
 */
public final class NodeProcesses {
    private static final Pattern NVIDIA_UNIT = Pattern.compile("nvidia-[\\w-]+\\.service");

    private NodeProcesses() {}

    /**
     * For a kubelet or a container runtime, oldest first: root's, started by the init system, in the node's
     * namespaces. RKE1 and Typhoon run the kubelet in a container that has the node's pids and network.
     */
    public static List<HostProcess> daemons(HostRoot host, ProcessTable table, String... programs) throws IOException {
        Set<Integer> kubelets = Set.copyOf(table.pidsNamed("kubelet"));
        return select(host, table, programs, (pid, origin, cgroup) -> {
            boolean placed = switch (cgroup.kind()) {
                case SYSTEM -> origin.sharesPids().orElse(true);
                case CONTAINER ->
                    kubelets.contains(pid)
                            && origin.sharesPids().orElse(false)
                            && origin.shares("net").orElse(true);
                case JOB, POD, SESSION -> false;
            };
            return placed && origin.isPrivileged().orElse(true) && origin.mayBeRoot();
        });
    }

    /**
     * For one of the driver's programs, such as the fabric manager, oldest first. An administrator may start it by
     * hand, its unit may give it a user of its own, and a driver container runs it with the node's privileges.
     */
    public static List<HostProcess> driverPrograms(HostRoot host, ProcessTable table, String... programs)
            throws IOException {
        return select(host, table, programs, (pid, origin, cgroup) -> switch (cgroup.kind()) {
            case JOB -> false;
            case SYSTEM ->
                cgroup.has(NVIDIA_UNIT)
                        || (origin.mayBeRoot() && hasNodeRights(origin).orElse(true));
            case SESSION -> origin.mayBeRoot() && hasNodeRights(origin).orElse(true);
            case POD, CONTAINER -> {
                Optional<Boolean> rights = hasNodeRights(origin);
                yield origin.mayBeRoot() && (rights.isPresent() ? rights.get() : isDriverPod(host, cgroup));
            }
        });
    }

    private static Optional<Boolean> hasNodeRights(ProcessOrigin origin) {
        Optional<Boolean> privileged = origin.isPrivileged();
        return privileged.orElse(false) ? privileged : origin.sharesPids().or(() -> privileged);
    }

    /** For a tree that shows the pod of a process but not its rights. */
    private static boolean isDriverPod(HostRoot host, Cgroup cgroup) throws IOException {
        Optional<String> uid = cgroup.pod();
        for (PodFolder pod : PodFolder.list(host, folder -> uid.equals(Optional.of(folder.uid())))) {
            if (host.exists(pod.path() + "/nvidia-driver-ctr")) {
                return true;
            }
        }
        return false;
    }

    /** The process is read last. One that ended meanwhile has no files, and must not pass for one in a copied tree. */
    private static List<HostProcess> select(HostRoot host, ProcessTable table, String[] programs, Rule rule)
            throws IOException {
        List<HostProcess> found = new ArrayList<>();
        for (int pid : table.pidsNamed(programs)) {
            if (rule.accepts(pid, new ProcessOrigin(host, pid), ProcessOrigin.cgroup(host, pid))) {
                HostProcess.read(host, pid)
                        .filter(process -> process.isNamed(programs))
                        .ifPresent(found::add);
            }
        }
        found.sort(Comparator.comparing(HostProcess::startedAfterBoot).thenComparing(HostProcess::pid));
        return found;
    }

    private interface Rule {
        boolean accepts(int pid, ProcessOrigin origin, Cgroup cgroup) throws IOException;
    }
}

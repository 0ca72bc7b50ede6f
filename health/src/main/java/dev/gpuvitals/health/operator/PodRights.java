package dev.gpuvitals.health.operator;

import static java.util.stream.Collectors.toSet;

import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.MountTable;
import dev.gpuvitals.health.host.MountTable.Mount;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.internal.Cgroup;
import dev.gpuvitals.health.host.internal.DriverMounts;
import dev.gpuvitals.health.host.internal.ProcessOrigin;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the processes of pods that look like the Operator's are allowed to do. Each of its pods has the host's pids or
 * mounts its folder from the host, and the baseline Pod Security Standard denies both to tenants.
 *
 * @param privilegedNamespaces those in which a pod was seen with either right
 * @param confinedPods the UIDs of the pods that run, or keep crashing, in the other namespaces
 */
record PodRights(Set<String> privilegedNamespaces, Set<String> confinedPods) {
    static PodRights read(HostRoot host, List<OperatorPod> alike) throws IOException {
        Set<String> namespaces =
                alike.stream().map(pod -> pod.folder().namespace()).collect(toSet());
        // A pod that crashes has no process to show, but the device plugin beside it waits with the folder mounted.
        Map<String, String> namespaceOfPod = new HashMap<>();
        PodFolder.list(
                        host,
                        pod -> namespaces.contains(pod.namespace())
                                && (pod.name().startsWith("nvidia-")
                                        || pod.name().startsWith("gpu-feature-discovery-")))
                .forEach(pod -> namespaceOfPod.put(pod.uid(), pod.namespace()));

        Set<String> privileged = new HashSet<>();
        Set<String> running = new HashSet<>();
        Set<Cgroup> containers = new HashSet<>();
        ProcessOrigin.forEachInPod(
                host, host.processes(), () -> privileged.containsAll(namespaces), (pid, uid, cgroup) -> {
                    String namespace = namespaceOfPod.get(uid);
                    if (namespace == null || privileged.contains(namespace) || !containers.add(cgroup)) {
                        return;
                    }
                    Optional<Boolean> hostPids = new ProcessOrigin(host, pid).sharesPids();
                    boolean hasRight = hostPids.orElse(false) || mountsOperatorFolder(host, pid);
                    if (HostProcess.read(host, pid).isEmpty()) {
                        containers.remove(cgroup);
                    } else if (hasRight) {
                        privileged.add(namespace);
                    } else if (hostPids.isPresent()) {
                        running.add(uid);
                    }
                });

        Set<String> confined = new HashSet<>();
        for (OperatorPod pod : alike) {
            PodFolder folder = pod.folder();
            if (running.contains(folder.uid()) && !privileged.contains(folder.namespace()) && hasRun(host, folder)) {
                confined.add(folder.uid());
            }
        }
        return new PodRights(privileged, confined);
    }

    /** A sandbox alone says nothing, since only containers get volumes. */
    private static boolean hasRun(HostRoot host, PodFolder pod) throws IOException {
        Instant boot = Boot.read(host, Instant.now()).map(Boot::at).orElse(Instant.EPOCH);
        return ContainerLog.latest(host, pod)
                .filter(log -> log.modified().isAfter(boot))
                .isPresent();
    }

    /** A tenant can mount a volume of its own at the same path, but not one from the same place. */
    private static boolean mountsOperatorFolder(HostRoot host, int pid) throws IOException {
        for (Mount mount : DriverMounts.read(host, pid).map(MountTable::mounts).orElse(List.of())) {
            String path = mount.mountPoint();
            if ((path.equals(OperatorPod.FOLDER) || path.equals(Stage.FOLDER))
                    && DriverMounts.read(host, 1)
                            .flatMap(table -> table.covering(path))
                            .filter(onHost -> source(onHost, path).equals(source(mount, path)))
                            .isPresent()) {
                return true;
            }
        }
        return false;
    }

    /** The file system that a path lies on, and its place in it. */
    private static String source(Mount mount, String path) {
        String place = mount.root() + "/" + path.substring(mount.mountPoint().length()) + "/";
        return mount.device() + place.replaceAll("/+", "/");
    }
}

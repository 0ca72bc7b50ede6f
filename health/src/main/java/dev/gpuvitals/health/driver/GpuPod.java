package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.internal.Cgroup;
import dev.gpuvitals.health.host.internal.DriverMounts;
import dev.gpuvitals.health.host.internal.ProcessOrigin;
import dev.gpuvitals.health.operator.OperatorPod.Role;
import dev.gpuvitals.health.operator.OperatorState;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A pod that has the driver mounted. An idle one has no device open, so only its mounts give it away.
 *
 * @param name {@code namespace/name}, or the UID where the kubelet's log folders do not say
 */
record GpuPod(String name, Instant started) {
    /** The GPU pods with a container older than a moment, oldest first. The driver's own pod is not among them. */
    static List<GpuPod> startedBefore(Observation node, Instant moment) throws IOException {
        Optional<Boot> boot = node.get(HostFacts.BOOT);
        if (boot.isEmpty()) {
            return List.of();
        }
        HostRoot host = node.host();
        Map<String, Instant> byUid = new HashMap<>();
        Map<Cgroup, Boolean> containers = new HashMap<>();
        ProcessOrigin.forEachInPod(host, node.get(HostFacts.PROCESSES), () -> false, (pid, uid, cgroup) -> {
            if (!containers.containsKey(cgroup)) {
                containers.put(cgroup, mountsDriver(host, pid));
            }
            if (containers.getOrDefault(cgroup, false)) {
                HostProcess.read(host, pid)
                        .map(process -> boot.get().at().plus(process.startedAfterBoot()))
                        .filter(moment::isAfter)
                        .ifPresent(start -> byUid.merge(uid, start, (a, b) -> a.isBefore(b) ? a : b));
            }
        });
        Map<String, String> names = new HashMap<>();
        PodFolder.list(host, pod -> byUid.containsKey(pod.uid()))
                .forEach(pod -> names.put(pod.uid(), pod.qualifiedName()));
        Map<String, Instant> starts = new TreeMap<>();
        byUid.forEach((uid, start) -> starts.put(names.getOrDefault(uid, uid), start));
        node.get(OperatorState.FACT).pod(Role.DRIVER).ifPresent(driver -> starts.remove(driver.qualifiedName()));
        return starts.entrySet().stream()
                .map(pod -> new GpuPod(pod.getKey(), pod.getValue().truncatedTo(ChronoUnit.SECONDS)))
                .sorted(Comparator.comparing(GpuPod::started))
                .toList();
    }

    private static boolean mountsDriver(HostRoot host, int pid) throws IOException {
        return DriverMounts.read(host, pid).stream()
                .flatMap(table -> table.mounts().stream())
                .anyMatch(mount -> DriverMounts.IN_GPU_CONTAINER
                        .matcher(mount.mountPoint())
                        .matches());
    }
}

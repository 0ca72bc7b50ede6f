package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.MountTable;
import dev.gpuvitals.health.host.PodFolder;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A pod that has the driver mounted. An idle one has no device open, so only its mounts give it away.
 *
 * @param name {@code namespace/name}, or the UID where the kubelet's log folders do not say
 */
record GpuPod(String name, Instant started) {
    /** The systemd cgroup driver writes the UID with underscores. */
    private static final Pattern POD_CGROUP = Pattern.compile("pod(\\p{XDigit}{8}[-_\\p{XDigit}]{24,28})");

    private static final Pattern DRIVER_MOUNT =
            Pattern.compile("^/dev/nvidia|^/proc/driver/nvidia|/lib(?:nvidia-ml|cuda)\\.so");

    /** The GPU pods with a container older than a moment, oldest first. The driver's own pod is not among them. */
    static List<GpuPod> startedBefore(Observation node, Instant moment) throws IOException {
        Optional<Boot> boot = node.get(HostFacts.BOOT);
        if (boot.isEmpty()) {
            return List.of();
        }
        Map<String, String> names = new HashMap<>();
        PodFolder.list(node.host()).forEach(pod -> names.put(pod.uid(), pod.qualifiedName()));
        Map<String, Instant> starts = new TreeMap<>();
        Map<String, Boolean> containers = new HashMap<>();
        for (int pid : node.get(HostFacts.PROCESSES).pids()) {
            try {
                String cgroup = node.host().value("/proc/" + pid + "/cgroup").orElse("");
                Matcher pod = POD_CGROUP.matcher(cgroup);
                if (!pod.find()) {
                    continue;
                }
                if (!containers.containsKey(cgroup)) {
                    containers.put(cgroup, mountsDriver(node.host(), pid));
                }
                if (containers.getOrDefault(cgroup, false)) {
                    String uid = pod.group(1).replace('_', '-');
                    HostProcess.read(node.host(), pid)
                            .map(process -> boot.get().at().plus(process.startedAfterBoot()))
                            .filter(moment::isAfter)
                            .ifPresent(start ->
                                    starts.merge(names.getOrDefault(uid, uid), start, (a, b) -> a.isBefore(b) ? a : b));
                }
            } catch (IOException endedOrHidden) {
                // The list only helps with the repair, and the finding stands without it.
            }
        }
        node.get(OperatorState.FACT).pod(Role.DRIVER).ifPresent(driver -> starts.remove(driver.qualifiedName()));
        return starts.entrySet().stream()
                .map(pod -> new GpuPod(pod.getKey(), pod.getValue().truncatedTo(ChronoUnit.SECONDS)))
                .sorted(Comparator.comparing(GpuPod::started))
                .toList();
    }

    private static boolean mountsDriver(HostRoot host, int pid) throws IOException {
        return MountTable.read(host, pid).stream()
                .flatMap(table -> table.mounts().stream())
                .anyMatch(mount -> DRIVER_MOUNT.matcher(mount.mountPoint()).find());
    }
}

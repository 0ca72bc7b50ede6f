package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.ContainerLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.known.internal.ModuleHolders;
import dev.gpuvitals.health.known.internal.SystemPod;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds a system pod that fails without crashing: it never starts, waits for good, or gives up and idles. */
final class StuckPods {
    /** The init containers say every five seconds that they wait. One that is silent has ended, or its pod has gone. */
    private static final Duration STILL_WAITING = Duration.ofMinutes(5);

    private static final Pattern WAITS = Pattern.compile(".*-validation|k8s-driver-manager");
    private static final String VGPU_DEVICES = "nvidia-vgpu-device-manager";

    private StuckPods() {}

    /** The first of the pods that has spent the driver grace without starting a main container. */
    static Optional<Finding> notStarted(Observation node, List<SystemPod> pods) throws IOException {
        Instant now = node.get(HostFacts.MOMENT);
        Instant patience = now.minus(node.settings().driverGrace());
        if (node.get(HostFacts.BOOT).map(Boot::at).filter(patience::isBefore).isPresent()) {
            return Optional.empty();
        }
        for (SystemPod pod : pods) {
            if (node.host().modified(pod.folder().path()).orElse(now).isAfter(patience) || pod.hasStarted(node)) {
                continue;
            }
            Optional<ContainerLog> waiting = pod.containers(node).stream()
                    .findFirst()
                    .filter(log -> WAITS.matcher(log.container()).matches())
                    .filter(log -> log.modified().isAfter(now.minus(STILL_WAITING)));
            // An init container that has restarted is judged as one that crashes.
            if (waiting.isPresent() && waiting.get().restarts() < ComponentCheck.MIN_RESTARTS) {
                if (!ComponentCheck.exitsOnPurpose(node.host(), waiting.get())) {
                    return Optional.of(waits(node, pod, waiting.get()));
                }
            } else if (pod.isRefused(node)) {
                return Optional.of(KnownErrors.explain(
                        finding(
                                node,
                                "The kubelet cannot start pod " + pod.folder().qualifiedName(),
                                List.of(),
                                "Mend what the Events of `kubectl describe pod " + named(pod.folder()) + "` name."),
                        pod.logs(node)));
            }
        }
        return Optional.empty();
    }

    private static Finding waits(Observation node, SystemPod pod, ContainerLog init) throws IOException {
        List<ComponentLog> logs = new ArrayList<>();
        if (init.container().matches("(?:driver|vgpu-manager)-validation")) {
            logs.addAll(SystemPod.driverLogs(node, node.get(OperatorState.FACT).namespaces()));
        }
        logs.addAll(pod.logs(node));
        Finding symptom = finding(
                node,
                "Pod " + pod.folder().qualifiedName() + " does not get past its init container " + init.container(),
                init.summary(node.host()),
                "Read what it waits for with `kubectl logs " + named(pod.folder()) + " -c " + init.container()
                        + "`, and check that the pod which provides that runs on this node.");
        return ModuleHolders.name(node.host(), KnownErrors.explain(symptom, logs));
    }

    /** The vGPU device manager does not try again until the node's label changes. */
    static Optional<Finding> vgpuConfig(Observation node, List<SystemPod> pods) throws IOException {
        Optional<SystemPod> pod = pods.stream()
                .filter(each -> each.folder().name().startsWith(VGPU_DEVICES))
                .findFirst();
        Optional<ContainerLog> log =
                pod.isPresent() ? ContainerLog.find(node, pod.get().folder(), VGPU_DEVICES) : Optional.empty();
        if (log.isEmpty()) {
            return Optional.empty();
        }
        List<String> attempt = new ArrayList<>();
        for (String line : log.get().newestRun(node.host()).lines()) {
            if (line.contains("Updating to vGPU config")) {
                attempt.clear();
            }
            attempt.add(line);
        }
        if (attempt.stream()
                .noneMatch(line ->
                        line.contains("Failed to apply vGPU config") || line.contains("unable to apply config"))) {
            return Optional.empty();
        }
        Finding symptom = finding(
                node,
                "The vGPU device manager could not apply the node's vGPU config",
                List.of(),
                "Mend the error that is quoted, or correct the node's nvidia.com/vgpu.config label. Then run `kubectl"
                        + " delete pod " + named(log.get().pod()) + "` so that it tries again.");
        return Optional.of(
                KnownErrors.explain(symptom, List.of(new ComponentLog(log.get().file(), attempt))));
    }

    private static String named(PodFolder pod) {
        return "-n " + pod.namespace() + " " + pod.name();
    }

    private static Finding finding(Observation node, String message, List<String> evidence, String remedy) {
        return LaterReasons.finding(ComponentCheck.REASON, Severity.WARNING, node.now(), message, evidence, remedy);
    }
}

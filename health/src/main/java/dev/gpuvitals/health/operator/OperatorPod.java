package dev.gpuvitals.health.operator;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.Secrets;
import dev.gpuvitals.health.known.internal.ContainerLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the Operator's pods.
 *
 * @param changed when the pod came, or one of its containers first started; a restart does not move it
 */
public record OperatorPod(Role role, PodFolder folder, Instant changed) {

    /** The kubelet makes this folder for the Operator's volumes before it makes a pod's log folder. */
    static final String FOLDER = "/run/nvidia";

    /** A DaemonSet ends its pods' names with five random characters, and cuts the rest to fit 63. */
    private static final Pattern GENERATED_NAME = Pattern.compile(".*-[a-z0-9]{5}|.{63}");

    private static final Pattern CONTAINER = Pattern.compile(
            ".*-validation|k8s-driver-manager|.*-ctr|nvidia-(?:\\w+-validator|vfio-manager|vgpu-device-manager)");

    /** The Operator's pods on the node, newest first. Tenants' pods with such names are left out. */
    static List<OperatorPod> list(HostRoot host) throws IOException {
        List<OperatorPod> pods = new ArrayList<>();
        for (PodFolder folder : PodFolder.list(host, pod -> Role.of(pod.name()) != null)) {
            Role role = requireNonNull(Role.of(folder.name()));
            if (hasContainersOf(role, host.list(folder.path()))) {
                host.modified(folder.path()).ifPresent(at -> pods.add(new OperatorPod(role, folder, at)));
            }
        }
        // A device plugin that is installed alone makes the folder too, for MPS.
        if (!pods.isEmpty() && (!host.exists(FOLDER) || host.list(FOLDER).equals(List.of("mps")))) {
            // A reboot takes the folder and the Operator's driver, and neither returns while no pod can start.
            boolean awaitsDriver = !host.exists("/sys/module/nvidia");
            pods.removeIf(pod -> !(awaitsDriver && OperatorNamespace.isUsual(pod)));
        }
        pods.sort(Comparator.comparing(OperatorPod::changed).reversed());
        return host.memory(OperatorNamespace.class, OperatorNamespace::new).select(host, pods);
    }

    private static boolean hasContainersOf(Role role, List<String> started) {
        // The DRA driver can be installed alone under the same name. Only the Operator gives it a validation step.
        return role == Role.DRA_PLUGIN
                ? started.contains(Stage.DRIVER.container())
                : started.isEmpty() || started.stream().anyMatch(CONTAINER.asMatchPredicate());
    }

    /** {@code namespace/name}. */
    public String qualifiedName() {
        return folder.qualifiedName();
    }

    /** Lines of evidence: the first error or the end of its most recently active container, and its latest warning Event. */
    public List<String> lastWords(Observation node) throws IOException {
        List<String> evidence = new ArrayList<>();
        List<ContainerLog> logs = ContainerLog.of(node, folder);
        if (logs.isEmpty()) {
            evidence.add("no container of pod " + qualifiedName() + " has started since the node booted");
        } else {
            evidence.addAll(KnownErrors.decidingLines(logs.get(0).failingRuns(node.host())));
            evidence.addAll(logs.get(0).summary(node.host()));
        }
        warning(node).ifPresent(evidence::add);
        return evidence;
    }

    Optional<String> warning(Observation node) {
        return node.cluster()
                .latestWarning(folder.namespace(), folder.name())
                .map(event -> "latest warning Event of pod " + qualifiedName() + ": " + Secrets.redact(event));
    }

    /** What a pod is for. The device plugin is not listed: it has the same name when it is installed alone. */
    public enum Role {
        VALIDATOR("nvidia-operator-validator-"),
        DRA_VALIDATOR("nvidia-dra-validator-"),
        DRA_PLUGIN("nvidia-dra-driver-kubelet-plugin-"),
        SANDBOX_VALIDATOR("nvidia-sandbox-validator-"),
        DRIVER("nvidia-(?:driver-daemonset|gpu-driver|vgpu-driver)-"),
        TOOLKIT("nvidia-container-toolkit-daemonset-"),
        /** It binds the GPUs to the vGPU driver or to VFIO. */
        VM_MANAGER("nvidia-(?:vgpu-manager|vgpu-device-manager|vfio-manager)-");

        private final Pattern prefix;

        Role(String prefix) {
            this.prefix = Pattern.compile(prefix);
        }

        static @Nullable Role of(String pod) {
            if (pod.startsWith("nvidia-") && GENERATED_NAME.matcher(pod).matches()) {
                for (Role role : values()) {
                    if (role.prefix.matcher(pod).lookingAt()) {
                        return role;
                    }
                }
            }
            return null;
        }
    }
}

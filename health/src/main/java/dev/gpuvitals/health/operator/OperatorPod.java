package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.Secrets;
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

    /** The Operator's pods on the node, newest first. */
    static List<OperatorPod> list(HostRoot host) throws IOException {
        List<OperatorPod> pods = new ArrayList<>();
        for (PodFolder folder : PodFolder.list(host)) {
            Role role = Role.of(folder.name());
            // The DRA driver can be installed alone under the same name. Only the Operator gives it a validation step.
            if (role != null
                    && (role != Role.DRA_PLUGIN || host.exists(folder.path() + "/" + Stage.DRIVER.container()))) {
                host.modified(folder.path()).ifPresent(at -> pods.add(new OperatorPod(role, folder, at)));
            }
        }
        pods.sort(Comparator.comparing(OperatorPod::changed).reversed());
        return pods;
    }

    /** {@code namespace/name}. */
    public String qualifiedName() {
        return folder.qualifiedName();
    }

    /** Lines of evidence: how its most recently active container ended, and its latest warning Event. */
    public List<String> lastWords(Observation node) throws IOException {
        List<String> evidence = new ArrayList<>(ContainerLog.latest(node.host(), folder)
                .map(ContainerLog::evidence)
                .orElse(List.of("no container of pod " + qualifiedName() + " has started")));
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
        TOOLKIT("nvidia-container-toolkit-daemonset-");

        private final Pattern prefix;

        Role(String prefix) {
            this.prefix = Pattern.compile(prefix);
        }

        private static @Nullable Role of(String pod) {
            if (pod.startsWith("nvidia-")) {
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

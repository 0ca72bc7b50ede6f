package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One of the Operator's pods, known by its log folder. The kubelet makes that folder before any container starts, so it
 * shows a pod on a node where nothing can run.
 *
 * @param changed when the pod came, or one of its containers first started; a restart does not move it
 */
public record OperatorPod(Role role, String namespace, String name, String folder, Instant changed) {
    private static final String LOGS = "/var/log/pods";

    /** The Operator's pods on the node, newest first. */
    static List<OperatorPod> list(HostRoot host) throws IOException {
        List<OperatorPod> pods = new ArrayList<>();
        for (String entry : host.list(LOGS)) {
            String[] parts = entry.split("_", -1);
            Optional<Role> role = parts.length == 3 ? Role.of(parts[1]) : Optional.empty();
            if (role.isPresent()) {
                String folder = LOGS + "/" + entry;
                host.modified(folder)
                        .ifPresent(at -> pods.add(new OperatorPod(role.get(), parts[0], parts[1], folder, at)));
            }
        }
        pods.sort(Comparator.comparing(OperatorPod::changed).reversed());
        return pods;
    }

    /** {@code namespace/name}. */
    public String qualifiedName() {
        return namespace + "/" + name;
    }

    /** What a pod is for. The device plugin is not listed: it has the same name when it is installed alone. */
    public enum Role {
        VALIDATOR("nvidia-operator-validator-"),
        DRA_VALIDATOR("nvidia-dra-validator-"),
        SANDBOX_VALIDATOR("nvidia-sandbox-validator-"),
        DRIVER("nvidia-driver-daemonset-", "nvidia-gpu-driver-", "nvidia-vgpu-driver-"),
        TOOLKIT("nvidia-container-toolkit-daemonset-");

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> prefixes;

        Role(String... prefixes) {
            this.prefixes = List.of(prefixes);
        }

        private static Optional<Role> of(String pod) {
            for (Role role : values()) {
                if (role.prefixes.stream().anyMatch(pod::startsWith)) {
                    return Optional.of(role);
                }
            }
            return Optional.empty();
        }
    }
}

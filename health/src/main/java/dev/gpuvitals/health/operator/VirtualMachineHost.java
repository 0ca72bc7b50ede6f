package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.operator.OperatorPod.Role;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The signs that the Operator gives this node's GPUs to virtual machines. It then unbinds them from the driver, to bind
 * vfio-pci or to turn on SR-IOV, and an unbind waits for as long as anyone has the GPU open. It runs no DCGM there.
 */
final class VirtualMachineHost {
    private static final String WORKLOAD = "nvidia.com/gpu.workload.config";
    private static final String DEPLOY = "nvidia.com/gpu.deploy.";
    private static final Set<String> VM_WORKLOADS = Set.of("vm-passthrough", "vm-vgpu");
    private static final List<String> VM_COMPONENTS =
            List.of(DEPLOY + "vfio-manager", DEPLOY + "vgpu-manager", DEPLOY + "vgpu-device-manager");
    private static final List<String> CONTAINER_COMPONENTS =
            List.of(DEPLOY + "device-plugin", DEPLOY + "operator-validator", DEPLOY + "dra-driver");
    private static final Set<Role> ROLES = Set.of(Role.SANDBOX_VALIDATOR, Role.VM_MANAGER);

    private VirtualMachineHost() {}

    /** The administrator's label. Without sandbox workloads the Operator ignores it, and deploys for containers. */
    static Optional<String> workloadLabel(Map<String, String> labels) {
        String workload = labels.getOrDefault(WORKLOAD, "");
        return VM_WORKLOADS.contains(workload)
                        && deployed(labels, CONTAINER_COMPONENTS).isEmpty()
                ? Optional.of(WORKLOAD + "=" + workload)
                : Optional.empty();
    }

    /** The Operator's own label, which is the only one where virtual machines are the cluster's default workload. */
    static Optional<String> componentLabel(Map<String, String> labels) {
        return deployed(labels, VM_COMPONENTS);
    }

    static boolean isNamedAsItsPod(PodFolder pod) {
        Role role = Role.of(pod.name());
        return role != null && ROLES.contains(role);
    }

    /** For an agent that cannot read the labels. */
    static boolean hasPod(HostRoot host) throws IOException {
        for (OperatorPod pod : OperatorPod.list(host)) {
            if (ROLES.contains(pod.role()) && hasStarted(host, pod.folder().path())) {
                return true;
            }
        }
        return false;
    }

    /** A pod in which no container ever starts unbinds nothing, and cannot be told from a tenant's of that name. */
    private static boolean hasStarted(HostRoot host, String pod) throws IOException {
        for (String container : host.list(pod)) {
            if (!host.list(pod + "/" + container).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private static Optional<String> deployed(Map<String, String> labels, List<String> components) {
        for (String name : components) {
            if ("true".equals(labels.get(name))) {
                return Optional.of(name + "=true");
            }
        }
        return Optional.empty();
    }
}

package dev.gpuvitals.health.fabric.internal;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.host.internal.DriverRoot;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.operator.OperatorState;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;

/** How the NVSwitch fabric of this host is shared out, after the fabric manager's {@code FABRIC_MODE}. */
public enum FabricMode {
    /** Every GPU joins when the manager starts. A host with no manager counts as this. */
    WHOLE,
    /** A GPU joins, and its links train, only when a partition that holds it is activated. */
    SHARED,
    /** Partitions again, of vGPUs. The driver of such a host does not register its GPUs at all. */
    VGPU;

    public static final String PROGRAM = "nv-fabricmanager";

    public static final Observation.Fact<FabricMode> FACT = FabricMode::read;

    private static final String CONFIG = "/usr/share/nvidia/nvswitch/fabricmanager.cfg";

    /** The longer name is that of old releases. */
    private static final Pattern SETTING = Pattern.compile(
            "^[ \\t]*(?:SHARED_)?FABRIC_MODE[ \\t]*=[ \\t]*(\\d{1,9})[ \\t]*(?:#.*)?$", Pattern.MULTILINE);

    public boolean isPartitioned() {
        return this != WHOLE;
    }

    /** The mode that a {@code fabricmanager.cfg} sets. */
    static FabricMode parse(String config) {
        int mode = SETTING.matcher(config)
                .results()
                .map(line -> Integer.parseInt(line.group(1)))
                .reduce(0, (earlier, later) -> later);
        return switch (mode) {
            case 1 -> SHARED;
            case 2 -> VGPU;
            default -> WHOLE;
        };
    }

    private static FabricMode read(Observation node) throws IOException {
        HostRoot host = node.host();
        if (host.exists("/sys/module/nvidia_vgpu_vfio")) {
            return VGPU;
        }
        for (PciDevice device : node.get(HostFacts.PCI).switches()) {
            if (device.isPassedThrough(host)) {
                return SHARED; // The manager runs in a virtual machine.
            }
        }
        String file = NodeProcesses.driverPrograms(host, node.get(HostFacts.PROCESSES), PROGRAM).stream()
                .findFirst()
                .flatMap(manager -> manager.option("-c", "--config"))
                .filter(path -> path.startsWith("/"))
                .orElse(CONFIG);
        Optional<String> config = node.get(OperatorState.FACT).managesDriver()
                ? DriverRoot.view(host).text(OperatorState.DRIVER_CONTAINER_ROOT + file)
                : host.text(file);
        return config.map(FabricMode::parse).orElse(WHOLE);
    }
}

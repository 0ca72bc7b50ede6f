package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Fact;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.operator.OperatorLabels;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The GPUs that are this host's to drive. */
public final class DriverGpus {
    /** The GPUs on the PCI bus, less those that are set aside for virtual machines. */
    public static final Fact<List<PciDevice>> FACT = DriverGpus::read;

    private DriverGpus() {}

    /** Whether a device is bound to a stub that holds it for a virtual machine. */
    public static boolean isPassedThrough(HostRoot host, PciDevice device) throws IOException {
        return device.driver(host)
                .filter(name -> name.contains("vfio") || name.equals("pci-stub") || name.equals("pciback"))
                .isPresent();
    }

    /** What a check of telemetry answers while the source is not up. Only a node that has GPUs is Unknown. */
    public static Outcome withoutTelemetry(Observation node) throws IOException {
        Telemetry telemetry = node.telemetry();
        if (telemetry.state() == Telemetry.State.OFF) {
            return new Outcome.Skipped(telemetry.detail());
        }
        boolean noneSeen = telemetry.gpus().isEmpty();
        return node.get(FACT).isEmpty()
                        && (noneSeen || !node.get(HostFacts.PCI).gpus().isEmpty())
                ? new Outcome.Skipped("this host drives no NVIDIA GPU")
                : new Outcome.Unknown("no readings from the driver: " + telemetry.detail());
    }

    private static List<PciDevice> read(Observation node) throws IOException {
        List<PciDevice> gpus = new ArrayList<>();
        if (!OperatorLabels.of(node.cluster()).passthrough()) {
            for (PciDevice gpu : node.get(HostFacts.PCI).gpus()) {
                if (!isPassedThrough(node.host(), gpu)) {
                    gpus.add(gpu);
                }
            }
        }
        return List.copyOf(gpus);
    }
}

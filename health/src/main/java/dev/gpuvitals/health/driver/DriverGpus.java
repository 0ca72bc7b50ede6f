package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Fact;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.operator.DriverHandover;
import dev.gpuvitals.health.operator.OperatorLabels;
import java.io.IOException;
import java.util.List;

/** The GPUs that are this host's to drive. */
public final class DriverGpus {
    /** The GPUs on the PCI bus, less those that are set aside for virtual machines. */
    public static final Fact<List<PciDevice>> FACT = DriverGpus::read;

    private DriverGpus() {}

    /** What a check of telemetry answers while the source is not up. Only a node that has GPUs is Unknown. */
    public static Outcome withoutTelemetry(Observation node) throws IOException {
        Telemetry telemetry = node.telemetry();
        if (telemetry.state() == Telemetry.State.OFF) {
            return new Outcome.Skipped(telemetry.detail());
        }
        if (telemetry.state() == Telemetry.State.RELEASED
                && DriverHandover.isForVirtualMachines(node.host(), node.cluster())) {
            return new Outcome.Skipped("this host's GPUs are for virtual machines");
        }
        // Under a root that shows no bus, only the source can say that there is no GPU.
        boolean noneSeen = telemetry.gpus().isEmpty() && telemetry.state() != Telemetry.State.STARTING;
        return node.get(FACT).isEmpty()
                        && (noneSeen || !node.get(HostFacts.PCI).gpus().isEmpty())
                ? new Outcome.Skipped("this host drives no NVIDIA GPU")
                : new Outcome.Unknown("no readings from the driver: " + telemetry.detail());
    }

    private static List<PciDevice> read(Observation node) throws IOException {
        return OperatorLabels.of(node.cluster()).passthrough() ? List.of() : node.get(HostFacts.HOST_GPUS);
    }
}

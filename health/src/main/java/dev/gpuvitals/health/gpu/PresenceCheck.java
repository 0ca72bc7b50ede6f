package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Check.Spec;
import dev.gpuvitals.health.check.Check.Trigger;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.internal.Unseen;
import dev.gpuvitals.health.driver.DriverGpus;
import dev.gpuvitals.health.driver.KernelModule;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes the driver's word that a GPU is lost. It reads no file while every GPU answers. */
final class PresenceCheck implements Check {
    private static final Spec SPEC =
            new Spec("gpu-answers", ConditionType.GPU, Duration.ofSeconds(2), Duration.ZERO).on(Trigger.GPU_NEWS);

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Outcome answer = look(node);
        if (node.telemetry().state() == Telemetry.State.OFF
                || node.standing(SPEC).isEmpty()) {
            return answer;
        }
        // A source that starts after the loss does not list the GPU at all.
        Set<PciAddress> accountedFor = VirtualMachineGpus.gpus(node);
        node.telemetry().gpus().stream()
                .filter(gpu -> gpu.presence() == Presence.UP)
                .forEach(gpu -> accountedFor.add(gpu.pci()));
        return Unseen.keep(node.standing(SPEC), lost -> !accountedFor.contains(lost.pci()), answer);
    }

    private static Outcome look(Observation node) throws IOException {
        Telemetry telemetry = node.telemetry();
        List<Gpu> lost = with(node, Presence.LOST);
        if (!lost.isEmpty() && telemetry.state() != Telemetry.State.RELEASED) {
            if (lost.size() == telemetry.gpus().size() && onlyOutOfSight(node, lost)) {
                return new Outcome.Unknown("the source calls every GPU lost, yet each answers on the PCI bus;"
                        + " the agent may have lost its access to the devices");
            }
            return new Outcome.Failed(
                    lost.stream().map(gpu -> finding(node, gpu)).toList());
        }
        if (telemetry.state() != Telemetry.State.UP) {
            return DriverGpus.withoutTelemetry(node);
        }
        List<Gpu> silent = with(node, Presence.SILENT);
        return silent.isEmpty()
                ? new Outcome.Passed("GPUs that answer: " + telemetry.gpus().size())
                : new Outcome.Unknown("no fresh readings from GPU "
                        + silent.stream().map(gpu -> gpu.pci().toString()).collect(Collectors.joining(", ")));
    }

    private static List<Gpu> with(Observation node, Presence presence) {
        List<Gpu> found = new ArrayList<>();
        for (Gpu gpu : node.telemetry().gpus()) {
            if (gpu.presence() == presence && !VirtualMachineGpus.gpus(node).contains(gpu.pci())) {
                found.add(gpu);
            }
        }
        return found;
    }

    /** A GPU is not lost if its driver was unloaded, or if several fail at once while the bus still reaches them all. */
    private static boolean onlyOutOfSight(Observation node, List<Gpu> lost) throws IOException {
        Map<PciAddress, PciDevice> onBus = new HashMap<>();
        node.get(HostFacts.PCI).gpus().forEach(device -> onBus.put(device.address(), device));
        for (Gpu gpu : lost) {
            PciDevice device = onBus.get(gpu.pci());
            if (device == null || ConfigSpaceCheck.isSilent(node.host(), device)) {
                return false;
            }
        }
        return lost.size() > 1 || node.get(KernelModule.FACT).isEmpty();
    }

    private static Finding finding(Observation node, Gpu gpu) {
        return Finding.of(
                        Reason.GPU_FALLEN_OFF_BUS,
                        Severity.CRITICAL,
                        node.now(),
                        "GPU " + gpu.pci() + " is lost: the driver can no longer reach it",
                        List.of("the driver reports GPU "
                                + (gpu.index() < 0 ? gpu.pci().toString() : Integer.toString(gpu.index()))
                                + (gpu.uuid().isEmpty() ? "" : " (" + gpu.uuid() + ")") + " as lost"),
                        Remedies.LOST)
                .on(gpu.pci());
    }
}

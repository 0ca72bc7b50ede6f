package dev.gpuvitals.health.fabric;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Check.Spec;
import dev.gpuvitals.health.check.Check.Trigger;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.driver.DriverGpus;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.host.ProcessTable;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.InstallGrace;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A vGPU with no licence slows down after 20 minutes, and later fails CUDA calls, while nvidia-smi looks normal. */
final class LicenceCheck implements Check {
    private static final Spec SPEC = new Spec(
                    "vgpu-licence", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ofMinutes(1))
            .on(Trigger.SCHEDULE);

    private static final String PROGRAM = "nvidia-gridd";
    private static final Service SERVICE = Service.of("gridd", List.of(PROGRAM), List.of(PROGRAM));

    /** A vGPU is named after its profile, as in {@code NVIDIA A10-24Q} or {@code GRID A100-1-5C}. */
    private static final Pattern VGPU = Pattern.compile("(?m)^Model:.*-\\d+[ABCQ]\\s*$");

    private final InstallGrace grace = new InstallGrace();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (!hasVgpu(node)) {
            return new Outcome.Skipped("this host has no vGPU");
        }
        Optional<String> excuse = grace.excuse(node);
        if (excuse.isPresent()) {
            return new Outcome.Skipped(excuse.get());
        }
        ProcessTable processes = node.get(HostFacts.PROCESSES);
        boolean absent = processes.showsHost()
                && NodeProcesses.driverPrograms(node.host(), processes.exact(), PROGRAM)
                        .isEmpty();
        ServiceLog log = ServiceLog.read(node, SERVICE).lastRun();
        List<ComponentLog> logs = List.of(log.messages());
        if (absent) {
            return Outcome.failed(KnownErrors.explain(
                    unlicensed(node, Severity.WARNING, List.of("no " + PROGRAM + " process is running")), logs));
        }
        Finding symptom = log.isOfUnit()
                ? unlicensed(node, Severity.WARNING, List.of())
                : unlicensed(node, ServiceLog.weight(node), List.of()).asAdvisory();
        return Outcome.of(KnownErrors.cause(symptom, logs).stream().toList(), PROGRAM + " reports no trouble");
    }

    private static boolean hasVgpu(Observation node) throws IOException {
        // A guest's GPUs are all of one kind.
        Optional<PciDevice> gpu = node.get(DriverGpus.FACT).stream().findFirst();
        return gpu.isPresent()
                && node.host()
                        .value("/proc/driver/nvidia/gpus/" + gpu.get().name() + "/information")
                        .filter(VGPU.asPredicate())
                        .isPresent();
    }

    private static Finding unlicensed(Observation node, Severity severity, List<String> evidence) {
        return LaterReasons.finding(
                "VgpuUnlicensed",
                severity,
                node.now(),
                "nvidia-gridd is not running, so the vGPU has no license and is throttled",
                evidence,
                "Run `systemctl enable --now nvidia-gridd`; if there is no such unit, reinstall the GRID guest"
                        + " driver. Under the GPU Operator, set driver.licensingConfig.");
    }
}

package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.ProcessTable;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** On Grace systems a GPU's memory is a NUMA node, and CUDA cannot use it until it has been brought online. */
final class NumaCheck implements Check {
    private static final Spec SPEC = new Spec(
                    "driver-numa", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ofMinutes(1))
            .on(Trigger.SCHEDULE);

    /** The PCI ids of the GH200, GB200 and GB300. */
    private static final Set<Integer> COHERENT = Set.of(0x2342, 0x2348, 0x2941, 0x31c2);

    private static final String AUTO_ONLINE = "/sys/devices/system/memory/auto_online_blocks";
    private static final String PROGRAM = "nvidia-persistenced";
    private static final Service SERVICE = Service.of("persistenced-numa", List.of(PROGRAM), List.of(PROGRAM))
            .only(Pattern.compile("NUMA|online memory"));

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (node.get(KernelModule.FACT).isEmpty()
                || node.get(DriverGpus.FACT).stream().noneMatch(gpu -> COHERENT.contains(gpu.deviceId()))) {
            return new Outcome.Skipped("no GPU's memory is a NUMA node");
        }
        ProcessTable processes = node.get(HostFacts.PROCESSES);
        boolean absent = processes.showsHost()
                && NodeProcesses.driverPrograms(node.host(), processes, PROGRAM).isEmpty();
        String policy = node.host().value(AUTO_ONLINE).orElse("not shown");
        if (!absent && policy.equals("online_movable")) {
            return new Outcome.Passed("the kernel brings GPU memory online as movable");
        }
        ServiceLog log = ServiceLog.read(node, SERVICE).lastRun();
        Finding symptom = LaterReasons.finding(
                "GpuMemoryOffline",
                log.isOfUnit() ? Severity.WARNING : ServiceLog.weight(node),
                node.now(),
                "",
                List.of(absent ? "no " + PROGRAM + " process is running" : AUTO_ONLINE + " is " + policy),
                "");
        return Outcome.of(
                KnownErrors.cause(log.isOfUnit() ? symptom : symptom.asAdvisory(), List.of(log.messages())).stream()
                        .toList(),
                PROGRAM + " reports no trouble with GPU memory");
    }
}

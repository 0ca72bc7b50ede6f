package dev.gpuvitals.health.model.internal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The built-in reasons that have no constant in {@code Reason}. Each has a section in the runbook. */
public final class LaterReasons {
    /** A GPU that keeps failing. */
    public static final String REPEAT_OFFENDER = "RepeatOffender";

    private static final Map<String, Usual> TABLE = Map.ofEntries(
            row("CudaFailing", ConditionType.DRIVER.label(), Action.FIX_SOFTWARE),
            row("DriveFailed", Condition.HOST, Action.INSPECT_HARDWARE),
            row("DriverIncomplete", ConditionType.DRIVER.label(), Action.FIX_SOFTWARE),
            row("FabricDegraded", ConditionType.FABRIC.label(), Action.INSPECT_HARDWARE),
            row("FabricMisconfigured", ConditionType.FABRIC.label(), Action.INSPECT_HARDWARE),
            row("FabricPartitionMissing", ConditionType.FABRIC.label(), Action.FIX_SOFTWARE),
            row("FabricRouteUnhealthy", ConditionType.FABRIC.label(), Action.RESET_GPU),
            row("FileSystemFull", Condition.HOST, Action.FIX_SOFTWARE),
            row("FileSystemReadOnly", Condition.HOST, Action.REBOOT),
            row("GpuComponentFailing", ConditionType.RUNTIME.label(), Action.FIX_SOFTWARE),
            row("GpuContainersFailing", ConditionType.RUNTIME.label(), Action.FIX_SOFTWARE),
            row("GpuMemoryOffline", ConditionType.DEGRADED.label(), Action.FIX_SOFTWARE),
            row("GpuNotAnswering", ConditionType.GPU.label(), Action.RESET_GPU),
            row("GpuPowerCableMissing", ConditionType.GPU.label(), Action.INSPECT_HARDWARE),
            row("GpusNotOffered", ConditionType.RUNTIME.label(), Action.RESTART_SERVICE),
            row("HardwareSlowdown", ConditionType.DEGRADED.label(), Action.INSPECT_HARDWARE),
            row("HmmBreaksCuda", ConditionType.DRIVER.label(), Action.FIX_SOFTWARE),
            row("HostMemoryDegraded", Condition.HOST, Action.INSPECT_HARDWARE),
            row("HostMemoryError", Condition.HOST, Action.INSPECT_HARDWARE),
            row("ImexDown", ConditionType.DEGRADED.label(), Action.FIX_SOFTWARE),
            row("KernelPanic", Condition.HOST, Action.REBOOT),
            row("MigLayoutInvalid", ConditionType.RUNTIME.label(), Action.FIX_SOFTWARE),
            row("NicFailed", Condition.NETWORK, Action.REBOOT),
            row("NvLinkDiscoveryStuck", ConditionType.FABRIC.label(), Action.REBOOT),
            row("NvLinkDomainSplit", ConditionType.FABRIC.label(), Action.FIX_SOFTWARE),
            row("PcieCorrectedErrors", ConditionType.GPU.label(), Action.INSPECT_HARDWARE),
            row("PcieFatalError", ConditionType.GPU.label(), Action.REBOOT),
            row("PcieUncorrectedError", ConditionType.GPU.label(), Action.INSPECT_HARDWARE),
            row("PeerMemoryMissing", ConditionType.DEGRADED.label(), Action.FIX_SOFTWARE),
            row("PeerTrafficRedirected", ConditionType.DEGRADED.label(), Action.FIX_SOFTWARE),
            row("RailCableFault", Condition.NETWORK, Action.INSPECT_HARDWARE),
            row("RailDown", Condition.NETWORK, Action.INSPECT_HARDWARE),
            row("RailErrors", Condition.NETWORK, Action.INSPECT_HARDWARE),
            row("RailFlapping", Condition.NETWORK, Action.INSPECT_HARDWARE),
            row("RailMissing", Condition.NETWORK, Action.REBOOT),
            row("RailNotConfigured", Condition.NETWORK, Action.FIX_SOFTWARE),
            row("RailSlow", Condition.NETWORK, Action.INSPECT_HARDWARE),
            row(REPEAT_OFFENDER, ConditionType.GPU.label(), Action.INSPECT_HARDWARE),
            row("SlurmGresInvalid", ConditionType.DEGRADED.label(), Action.FIX_SOFTWARE),
            row("UvmFatalError", ConditionType.GPU.label(), Action.REBOOT),
            row("ValidationWaiting", ConditionType.RUNTIME.label(), Action.NONE),
            row("VgpuUnlicensed", ConditionType.DEGRADED.label(), Action.RESTART_SERVICE));

    public static final Set<String> ALL = TABLE.keySet();

    private LaterReasons() {}

    /** A finding of one of {@link #ALL}, with its condition and its usual action. */
    public static Finding finding(
            String reason, Severity severity, Instant since, String message, List<String> evidence, String remedy) {
        Usual usual = usual(reason);
        return Finding.of(reason, usual.condition(), severity, since, message, evidence)
                .withRemedy(usual.action(), remedy);
    }

    /** The row of one of {@link #ALL}. */
    public static Usual usual(String reason) {
        return requireNonNull(TABLE.get(reason), reason);
    }

    private static Map.Entry<String, Usual> row(String reason, String condition, Action action) {
        return Map.entry(reason, new Usual(condition, action));
    }

    /** The condition that a critical finding raises, and the action of one whose cause is not known. */
    public record Usual(String condition, Action action) {}
}

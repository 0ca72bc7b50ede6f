package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.GpuRoster;
import dev.gpuvitals.health.model.ConditionType;
import java.time.Duration;
import java.util.List;

/** The checks of the GPUs. Those that touch a device each stand alone, since such a read can block. */
public final class GpuChecks {
    private GpuChecks() {}

    public static List<Check> all(GpuRoster roster) {
        return List.of(
                new PresenceCheck(),
                new ConfigSpaceCheck(),
                new BindingCheck(),
                new CountCheck(roster),
                new LinkWidthCheck(),
                new ReadingsCheck("gpu-memory", ConditionType.GPU, MemoryRule.XID_WAIT, new MemoryRule()),
                new ReadingsCheck("gpu-reset-pending", ConditionType.DEGRADED, Duration.ZERO, new ResetPendingRule()),
                new ReadingsCheck("ecc-mode", ConditionType.DEGRADED, Duration.ZERO, new EccModeRule()),
                new ReadingsCheck("gpu-slowdown", ConditionType.DEGRADED, SlowdownRule.SUSTAINED, new SlowdownRule()),
                new ReadingsCheck("gpu-recovery", ConditionType.GPU, RecoveryRule.GRACE, new RecoveryRule()),
                new ReadingsCheck("nvlink-errors", ConditionType.FABRIC, Duration.ZERO, new LinkErrorRule()),
                new ReadingsCheck("dcgm-watches", ConditionType.GPU, Duration.ZERO, new WatchRule()));
    }
}

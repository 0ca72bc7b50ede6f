package dev.gpuvitals.health.model;

import java.util.Arrays;
import java.util.Optional;

/** What a finding says is wrong. Scripts depend on the labels, so they never change. */
public enum Reason {
    GPU_FALLEN_OFF_BUS("GpuFallenOffBus", ConditionType.GPU),
    GPU_MISSING("GpuMissing", ConditionType.GPU),
    GPU_INIT_FAILED("GpuInitFailed", ConditionType.GPU),
    GPU_MEMORY_ERROR("GpuMemoryError", ConditionType.GPU),
    GPU_XID_ERROR("GpuXidError", ConditionType.GPU),
    GPU_HEALTH_WATCH("GpuHealthWatch", ConditionType.GPU),
    DRIVER_NOT_LOADED("DriverNotLoaded", ConditionType.DRIVER),
    DRIVER_VERSION_MISMATCH("DriverVersionMismatch", ConditionType.DRIVER),
    DRIVER_MOUNT_STALE("DriverMountStale", ConditionType.DRIVER),
    DRIVER_UNRESPONSIVE("DriverUnresponsive", ConditionType.DRIVER),
    DRIVER_UPGRADE_FAILED("DriverUpgradeFailed", ConditionType.DRIVER),
    RUNTIME_UNREACHABLE("RuntimeUnreachable", ConditionType.RUNTIME),
    RUNTIME_RESTART_LOOP("RuntimeRestartLoop", ConditionType.RUNTIME),
    RUNTIME_CONFIG_INVALID("RuntimeConfigInvalid", ConditionType.RUNTIME),
    RUNTIME_CONFIG_IGNORED("RuntimeConfigIgnored", ConditionType.RUNTIME),
    NVIDIA_RUNTIME_MISSING("NvidiaRuntimeMissing", ConditionType.RUNTIME),
    RUNTIME_BINARY_MISSING("RuntimeBinaryMissing", ConditionType.RUNTIME),
    MOUNT_NOT_SHARED("MountNotShared", ConditionType.RUNTIME),
    VALIDATION_STALLED("ValidationStalled", ConditionType.RUNTIME),
    NVSWITCH_ERROR("NvSwitchError", ConditionType.FABRIC),
    NVLINK_ERROR("NvLinkError", ConditionType.FABRIC),
    FABRIC_MANAGER_DOWN("FabricManagerDown", ConditionType.FABRIC),
    NVIDIA_RUNTIME_NOT_DEFAULT("NvidiaRuntimeNotDefault", ConditionType.DEGRADED),
    ECC_MODE_MISMATCH("EccModeMismatch", ConditionType.DEGRADED),
    RESET_PENDING("ResetPending", ConditionType.DEGRADED),
    THERMAL_SLOWDOWN("ThermalSlowdown", ConditionType.DEGRADED),
    POWER_BRAKE("PowerBrake", ConditionType.DEGRADED),
    PCIE_LINK_DEGRADED("PcieLinkDegraded", ConditionType.DEGRADED),
    DEV_CHAR_LINKS_MISSING("DevCharLinksMissing", ConditionType.DEGRADED);

    private final String label;
    private final ConditionType condition;

    Reason(String label, ConditionType condition) {
        this.label = label;
        this.condition = condition;
    }

    public static Optional<Reason> ofLabel(String label) {
        return Arrays.stream(values())
                .filter(reason -> reason.label.equals(label))
                .findFirst();
    }

    /** The spelling in conditions, JSON and labels. */
    public String label() {
        return label;
    }

    /** The condition that a critical finding of this reason raises. */
    public ConditionType condition() {
        return condition;
    }
}

package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.util.List;
import java.util.Set;

/**
 * What the node shows now, which tells an old record that still holds from one that may have been cured.
 *
 * @param polled the checks' standing findings
 * @param roster the GPUs on the bus, and those that {@code GpuMissing} stands for
 */
record LiveEvidence(List<Finding> polled, Set<PciAddress> roster, Telemetry telemetry) {

    /** Whether it bears out a fault from the log. */
    boolean agrees(Finding.Key logged) {
        PciAddress device = logged.pci();
        if (device == null) {
            return false;
        }
        boolean vanished =
                logged.reason() == Reason.GPU_FALLEN_OFF_BUS && !roster.isEmpty() && !roster.contains(device);
        boolean hung = logged.reason() == Reason.GPU_XID_ERROR && telemetry.state() == Telemetry.State.DRIVER_HUNG;
        return vanished
                || hung
                || polled.stream().anyMatch(finding -> device.equals(finding.pci()) && agrees(finding, logged))
                || telemetry.gpus().stream().anyMatch(gpu -> device.equals(gpu.pci()) && agrees(gpu, logged));
    }

    private static boolean agrees(Finding finding, Finding.Key logged) {
        return finding.severity() == Severity.CRITICAL
                || finding.reason() == Reason.RESET_PENDING
                || finding.reason() == Reason.GPU_INIT_FAILED
                || (finding.reason() == Reason.GPU_MEMORY_ERROR && logged.reason() == Reason.GPU_MEMORY_ERROR);
    }

    private static boolean agrees(Telemetry.Gpu gpu, Finding.Key logged) {
        return gpu.presence() == Telemetry.Presence.LOST
                || (logged.reason() == Reason.GPU_MEMORY_ERROR
                        && gpu.reading(Telemetry.Reading.ECC_UNCORRECTABLE_VOLATILE)
                                        .orElse(0)
                                > 0);
    }
}

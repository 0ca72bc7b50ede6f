package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.model.PciAddress;
import org.jspecify.annotations.Nullable;

/** What to do about a fault in the log, least drastic first. */
enum Action {
    NONE("Nothing needs doing. If it keeps coming back, send `nvidia-bug-report.sh`'s output to the vendor."),
    RESTART_JOB("The GPU is fine. Restart the job, and if it recurs debug it with `compute-sanitizer`. Suspect the GPU"
            + " only if different jobs fail on it alone."),
    WATCH("Keep the node in service, and run `dcgmi diag -r 3` when it is idle. If it keeps coming back, send"
            + " `nvidia-bug-report.sh`'s output to the vendor."),
    RESET_LATER("Jobs can go on. When the GPU is next idle, run `gpu-vitals pause`, `nvidia-smi --gpu-reset -i %s`,"
            + " `gpu-vitals resume` and `gpu-vitals clear`."),
    RELOAD_DRIVER("If `nvidia-smi` on the host fails too, the driver was upgraded without a reload: drain the node and"
            + " reboot it. If it works, one container or old process has libraries of its own: fix or restart that."),
    RESET("Drain the node, then run `gpu-vitals pause`, `nvidia-smi --gpu-reset -i %s`, `gpu-vitals resume` and"
            + " `gpu-vitals clear`; or reboot. If it comes back, have the GPU replaced."),
    RESET_FABRIC("Drain the node and stop the fabric manager. Run `gpu-vitals pause` and `nvidia-smi --gpu-reset` (all"
            + " GPUs and switches), start the fabric manager, and run `gpu-vitals resume` and `gpu-vitals clear`; or"
            + " reboot. If it comes back, have the baseboard checked."),
    REBOOT("Drain the node and reboot it, with a power cycle if the device does not return. If it comes back, have its"
            + " seating, power and cooling checked, or the device replaced."),
    INSPECT("Drain the node, power it off, and check the GPU's seating and power cables.");

    private final String text;

    Action(String text) {
        this.text = text;
    }

    String remedy(@Nullable PciAddress gpu) {
        return text.replace("%s", gpu == null ? "GPU" : gpu + ".0");
    }
}

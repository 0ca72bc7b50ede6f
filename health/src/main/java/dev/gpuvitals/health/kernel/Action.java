package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.model.PciAddress;
import org.jspecify.annotations.Nullable;

/** What to do about a fault in the log, least drastic first. */
enum Action {
    NONE("Nothing needs doing. If it keeps coming back, send `nvidia-bug-report.sh`'s output to the vendor."),
    RESTART_JOB("The GPU is fine. Restart the job, and if it recurs debug it with `compute-sanitizer`. Suspect the GPU"
            + " only if different jobs fail on it alone."),
    PEER_ACCESS("The GPUs are fine. A job reached for a peer GPU's memory and was refused, as happens when it is killed"
            + " during an NVLS collective. If it was not killed, debug it with `compute-sanitizer`."),
    WATCH("Keep the node in service, and run `dcgmi diag -r 3` when it is idle. If it keeps coming back, send"
            + " `nvidia-bug-report.sh`'s output to the vendor."),
    RESET_LATER("Jobs can go on. When the GPU is next idle, run `gpu-vitals pause`, `nvidia-smi --gpu-reset -i %s`,"
            + " `gpu-vitals resume` and `gpu-vitals clear`."),
    DRAIN_P2P(
            "Let the jobs that use NVLink or other peer-to-peer traffic end, or stop them, and turn off UVM persistence"
                    + " mode. The driver then lifts this by itself, or names the next step."),
    RECOVER_IMEX(
            "The GPUs are fine, but nvidia-imex stopped while other nodes used this node's memory, so new multi-node"
                    + " NVLink jobs fail. End the jobs of the IMEX domain on all of its nodes, then restart nvidia-imex."),
    RELOAD_DRIVER("If `nvidia-smi` on the host fails too, the driver was upgraded without a reload: drain the node and"
            + " reboot it. If it works, one container or old process has libraries of its own: fix or restart that."),
    DRAIN_AND_RESET("Start no new job on the GPU; running ones may finish. Then run `gpu-vitals pause`,"
            + " `nvidia-smi --gpu-reset -i %s` and `gpu-vitals resume`; or reboot."),
    RESET("Drain the node, then run `gpu-vitals pause`, `nvidia-smi --gpu-reset -i %s`, `gpu-vitals resume` and"
            + " `gpu-vitals clear`; or reboot. If it comes back, have the GPU replaced."),
    RETRY_START(
            "If `nvidia-smi -L` lists the GPU, a later start worked, which the driver does not log, and nothing needs"
                    + " doing. If not: drain the node and reboot it, with a power cycle if the GPU does not return. If it comes"
                    + " back, have its seating and power checked, or the GPU replaced."),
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

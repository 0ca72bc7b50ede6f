package dev.gpuvitals.health.snapshot.internal;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Judges what nvidia-smi shows and telemetry has no reading for. */
final class SmiFindings {
    private SmiFindings() {}

    static Outcome of(SmiGpus gpus) {
        List<Finding> findings = new ArrayList<>();
        for (SmiGpu gpu : gpus.withState()) {
            gpu.unexplainedError().ifPresent(error -> findings.add(notAnswering(gpu, error)));
            if (gpu.says(SmiField.SRAM_WORN) || gpu.says(SmiField.UNREPAIRABLE)) {
                findings.add(worn(gpu));
            }
            if (gpu.says(SmiField.REPAIR_PENDING)) {
                findings.add(repairPending(gpu));
            }
            if (gpu.lacksMigInstances()) {
                findings.add(withoutInstances(gpu));
            }
            if (gpu.says(SmiField.INFOROM_CORRUPT)) {
                findings.add(corruptInfoRom(gpu));
            }
            if (gpu.word(SmiField.LICENSE).startsWith("unlicensed")) {
                findings.add(unlicensed(gpu));
            }
        }
        Optional<SmiGpu> hidden =
                gpus.withState().stream().filter(SmiGpu::hidesState).findFirst();
        if (findings.isEmpty() && hidden.isPresent()) {
            return new Outcome.Unknown("nvidia-smi shows an error in place of a value of GPU " + hidden.get().pci);
        }
        return findings.isEmpty() && gpus.overflowed()
                ? new Outcome.Unknown("it shows more than " + SmiGpus.MAX_GPUS + " GPUs; give each host's output apart")
                : Outcome.of(findings, "GPUs shown: " + gpus.withState().size());
    }

    private static Finding notAnswering(SmiGpu gpu, String error) {
        return LaterReasons.finding(
                        "GpuNotAnswering",
                        Severity.CRITICAL,
                        Instant.EPOCH,
                        "GPU " + gpu.pci
                                + " does not answer the driver, as after a crash or timeout of its GSP firmware",
                        List.of("nvidia-smi shows " + error + " in place of several of its values"),
                        "`dmesg | grep -i xid` gives the cause. " + reset(gpu) + ", or reboot if that is refused.")
                .on(gpu.pci);
    }

    private static Finding worn(SmiGpu gpu) {
        boolean sram = gpu.says(SmiField.SRAM_WORN);
        return Finding.of(
                        Reason.GPU_MEMORY_ERROR,
                        Severity.CRITICAL,
                        Instant.EPOCH,
                        "GPU " + gpu.pci
                                + (sram
                                        ? " has had more uncorrectable SRAM errors than NVIDIA allows"
                                        : " has faulty memory that cannot be repaired"),
                        List.of("nvidia-smi shows " + (sram ? "SRAM Threshold Exceeded" : "Unrepairable Memory")
                                + ": Yes"),
                        "Drain the node and have the GPU replaced; a reset does not cure this.")
                .withAction(Action.INSPECT_HARDWARE)
                .on(gpu.pci);
    }

    private static Finding repairPending(SmiGpu gpu) {
        return Finding.of(
                        Reason.RESET_PENDING,
                        Severity.WARNING,
                        Instant.EPOCH,
                        "GPU " + gpu.pci + " needs a reset to swap a faulty memory channel or TPC for a spare",
                        List.of("nvidia-smi shows a pending repair"),
                        reset(gpu) + ", or reboot, when it is convenient.")
                .on(gpu.pci);
    }

    private static Finding withoutInstances(SmiGpu gpu) {
        String target = "-i " + gpu.pci + ".0";
        return LaterReasons.finding(
                        "MigLayoutInvalid",
                        Severity.WARNING,
                        Instant.EPOCH,
                        "GPU " + gpu.pci + " is in MIG mode and has no instances, so CUDA finds no device on it",
                        List.of("nvidia-smi shows MIG enabled and no MIG device"),
                        "A reboot keeps the mode and drops the instances. Create them with `nvidia-smi mig " + target
                                + " -cgi PROFILE -C`, or leave MIG with `nvidia-smi " + target
                                + " -mig 0`. Under the GPU Operator, set the node's label nvidia.com/mig.config.")
                .on(gpu.pci);
    }

    private static Finding corruptInfoRom(SmiGpu gpu) {
        return Finding.of(
                        Reason.GPU_HEALTH_WATCH,
                        Severity.WARNING,
                        Instant.EPOCH,
                        "GPU " + gpu.pci + " has a corrupted infoROM, where it records its memory's errors and repairs",
                        List.of("nvidia-smi warns that the infoROM is corrupted"),
                        "Jobs can go on, but nvidia-smi exits with 14. Power-cycle the node when it is convenient; if the"
                                + " warning stays, the vendor must reflash or replace the GPU.")
                .withAction(Action.INSPECT_HARDWARE)
                .on(gpu.pci);
    }

    private static Finding unlicensed(SmiGpu gpu) {
        return LaterReasons.finding(
                        "VgpuUnlicensed",
                        Severity.WARNING,
                        Instant.EPOCH,
                        "vGPU " + gpu.pci + " has no license, and is throttled once its grace period is over",
                        List.of("nvidia-smi shows the license as " + gpu.word(SmiField.LICENSE)),
                        "")
                .withRemedy(
                        Action.FIX_SOFTWARE,
                        "`journalctl -u nvidia-gridd` says why. Check the token in /etc/nvidia/ClientConfigToken and"
                                + " FeatureType in /etc/nvidia/gridd.conf, then restart nvidia-gridd.")
                .on(gpu.pci);
    }

    private static String reset(SmiGpu gpu) {
        return "Stop the GPU's workloads and run `nvidia-smi --gpu-reset -i " + gpu.pci + ".0`";
    }
}

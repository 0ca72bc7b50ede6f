package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Check.Spec;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.InstallGrace;
import dev.gpuvitals.health.operator.OperatorState;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A driver needs more than its module: libraries, device files and nvidia_uvm. */
final class FilesCheck implements Check {
    private static final Spec SPEC =
            new Spec("driver-files", ConditionType.DEGRADED, Duration.ofSeconds(60), Duration.ofMinutes(2));

    /** The first program that needs them has this setuid helper load nvidia_uvm and make the device files. */
    private static final List<String> HELPERS =
            List.of("/usr/bin/nvidia-modprobe", "/usr/local/bin/nvidia-modprobe", "/usr/sbin/nvidia-modprobe");

    private final InstallGrace grace = new InstallGrace();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        LoadedModules modules = node.get(LoadedModules.FACT);
        if (!modules.has("nvidia")
                || modules.has("nvidia_vgpu_vfio")
                || !node.get(HostFacts.PROCESSES).showsHost()
                || node.get(DriverGpus.FACT).isEmpty()) {
            return new Outcome.Skipped("no driver for CUDA is loaded on this host");
        }
        Optional<Cause> cause = node.get(OperatorState.FACT).managesDriver()
                ? DeviceFiles.lostWithDriverPod(node.host())
                : onHost(node, modules);
        if (cause.isEmpty()) {
            grace.reset();
            return new Outcome.Passed("no library, device file or module of the driver is missing");
        }
        Optional<String> excuse = grace.excuse(node);
        if (excuse.isPresent()) {
            return new Outcome.Passed("the driver is not complete, but " + excuse.get());
        }
        // A warning, since root's programs and containers with their own libraries may still work.
        return Outcome.failed(cause.get()
                .explain(LaterReasons.finding("DriverIncomplete", Severity.WARNING, node.now(), "", List.of(), "")));
    }

    private static Optional<Cause> onHost(Observation node, LoadedModules modules) throws IOException {
        HostRoot host = node.host();
        Optional<NvmlLibrary> library = NvmlLibrary.onHost(host);
        Optional<Cause> cause = library.isPresent() ? withNvml(host, library.get(), modules) : withoutNvml(host);
        if (cause.isEmpty()) {
            cause = ShadowLibraries.find(host, node.get(KernelModule.FACT).flatMap(KernelModule::version));
        }
        return cause.isPresent() ? cause : DeviceFiles.unusableMode(host);
    }

    private static Optional<Cause> withoutNvml(HostRoot host) throws IOException {
        boolean usualLayout = false;
        for (String folder : NvmlLibrary.FOLDERS) {
            if (host.exists(folder + "/libnvidia-ml.so.1")) {
                return Optional.empty();
            }
            List<String> files = host.list(folder, name -> name.matches("libnvidia-ml\\.so\\.\\d{3}[\\d.]{0,9}"));
            if (!files.isEmpty()) {
                return Optional.of(new Cause(
                        "The link libnvidia-ml.so.1 in " + folder + " is missing or broken, so no program finds NVML",
                        "Run `ldconfig`, and reinstall the driver's libraries if that does not bring it back.",
                        folder + " has " + files.get(0)));
            }
            usualLayout |= folder.endsWith("-gnu") && host.exists(folder);
        }
        return usualLayout && host.exists("/usr/bin/nvidia-smi")
                ? Optional.of(new Cause(
                        "The nvidia module is loaded, but its library libnvidia-ml.so.1 is not installed",
                        "Install the libraries of the module's version (libnvidia-compute-NNN, or libnvidia-ml1 and"
                                + " libcuda1).",
                        "/usr/bin/nvidia-smi exists, and no library folder has libnvidia-ml.so.1"))
                : Optional.empty();
    }

    private static Optional<Cause> withNvml(HostRoot host, NvmlLibrary library, LoadedModules modules)
            throws IOException {
        if (!host.exists(library.cudaLink())) {
            return Optional.of(new Cause(
                    "libcuda.so.1 is missing, so CUDA cannot start although nvidia-smi works",
                    "Install the CUDA library of driver " + library.version() + " (libnvidia-compute-NNN, libcuda1 or"
                            + " nvidia-driver-cuda-libs), and run `ldconfig`.",
                    library.cudaLink() + " does not exist"));
        }
        String compiler = library.link().replace("libnvidia-ml.so.1", "libnvidia-ptxjitcompiler.so.");
        if (!host.exists(compiler + "1") && host.exists(compiler + library.version())) {
            return Optional.of(new Cause(
                    "The link libnvidia-ptxjitcompiler.so.1 is missing or broken, so CUDA cannot compile PTX",
                    "Run `ldconfig`, or link it to libnvidia-ptxjitcompiler.so." + library.version() + ".",
                    compiler + "1 does not exist"));
        }
        boolean uvm = modules.has("nvidia_uvm");
        Optional<ModuleFiles> files = uvm ? Optional.empty() : ModuleFiles.of(host);
        Optional<ComponentLog> config = files.isPresent() ? files.get().prohibition(true) : Optional.empty();
        if (config.isPresent()) {
            return Optional.of(new Cause(
                    config.get().place() + " keeps nvidia_uvm from loading, so CUDA cannot start",
                    "Remove its nvidia_uvm line, and run `modprobe nvidia_uvm`.",
                    config.get().place() + ": " + config.get().lines().get(0)));
        }
        for (String helper : HELPERS) {
            if (host.exists(helper)) {
                return files.isPresent()
                                && files.get().lacks(true)
                                && !files.get().lacks(false)
                        ? Optional.of(new Cause(
                                "The nvidia_uvm module is not loaded or installed, so CUDA cannot start",
                                "Reinstall the driver's kernel modules with it, and run `modprobe nvidia_uvm`.",
                                files.get().index() + " lists no nvidia-uvm.ko"))
                        : Optional.empty();
            }
        }
        String remedy = "Install nvidia-modprobe, run `nvidia-modprobe -u -c 0` to load nvidia_uvm and make the device"
                + " files, and list nvidia_uvm in /etc/modules-load.d.";
        if (!uvm) {
            return Optional.of(new Cause(
                    "The nvidia_uvm module is not loaded, so CUDA cannot start for users and containers",
                    remedy,
                    "/proc/modules has no nvidia_uvm, and nvidia-modprobe is not installed"));
        }
        for (String device : List.of("/dev/nvidiactl", "/dev/nvidia-uvm")) {
            if (!host.exists(device)) {
                return Optional.of(new Cause(
                        "The device file " + device + " is missing, so CUDA cannot start for users and containers",
                        remedy,
                        device + " does not exist, and nvidia-modprobe is not installed"));
            }
        }
        return Optional.empty();
    }
}

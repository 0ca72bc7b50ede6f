package dev.gpuvitals.health.simulated;

import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.operator.OperatorState;
import java.util.List;

/** The made-up host's NVIDIA driver: its module, its libraries and its device nodes. */
public final class SimulatedDriver {
    private static final String PROC = "/proc/driver/nvidia";

    private final SimulatedFiles files;
    private final SimulatedPci pci;
    private final List<PciAddress> gpus;
    private final List<String> uuids;
    private final String model;
    private final String version;
    private final String root;

    SimulatedDriver(
            SimulatedFiles files,
            SimulatedPci pci,
            List<PciAddress> gpus,
            List<String> uuids,
            String model,
            String version,
            boolean onHost) {
        this.files = files;
        this.pci = pci;
        this.gpus = gpus;
        this.uuids = uuids;
        this.model = model;
        this.version = version;
        this.root = onHost ? "" : OperatorState.DRIVER_CONTAINER_ROOT;
    }

    public String version() {
        return version;
    }

    /** What the module says of itself, in its version file and in the kernel log. */
    public String banner() {
        return "NVIDIA UNIX x86_64 Kernel Module  " + version + "  Tue Mar  5 22:42:15 UTC 2024";
    }

    /** Puts the libraries and device nodes in place, and loads the module. */
    public void install() {
        for (int minor = 0; minor < gpus.size(); minor++) {
            deviceNode("nvidia" + minor, "195:" + minor);
        }
        deviceNode("nvidiactl", "195:255");
        deviceNode("nvidia-uvm", "508:0");
        files.write("/proc/devices", "Character devices:\n195 nvidia\n195 nvidiactl\n508 nvidia-uvm\n");
        files.program(root + "/usr/bin/nvidia-smi");
        libraries(version);
        load();
    }

    public void load() {
        gpus.forEach(gpu -> pci.bind(gpu, "nvidia"));
        describe(PROC);
        describe(root + PROC);
        files.write("/proc/modules", """
                nvidia_uvm 1781760 0 - Live 0x0000000000000000 (POE)
                nvidia 56795136 41 nvidia_uvm, Live 0x0000000000000000 (POE)
                """);
        files.write("/sys/module/nvidia/version", version + "\n");
        files.write("/sys/module/nvidia/refcnt", "41\n");
        files.write("/sys/module/nvidia/initstate", "live\n");
    }

    public void unload() {
        files.remove("/sys/module/nvidia", PROC, root + PROC);
        files.write("/proc/modules", "overlay 151552 30 - Live 0x0000000000000000\n");
        gpus.forEach(pci::unbind);
    }

    /** Replaces the libraries with those of another version, as a package upgrade does. */
    public void libraries(String number) {
        String folder = root + "/usr/lib/x86_64-linux-gnu";
        files.empty(folder);
        for (String name : List.of("libnvidia-ml", "libcuda")) {
            files.program(folder + "/" + name + ".so." + number);
            files.link(folder + "/" + name + ".so.1", name + ".so." + number);
        }
    }

    private void deviceNode(String name, String number) {
        files.write(root + "/dev/" + name, "");
        files.link("/dev/char/" + number, root + "/dev/" + name);
    }

    private void describe(String folder) {
        files.write(folder + "/version", "NVRM version: " + banner() + "\nGCC version:  gcc version 11.4.0\n");
        for (int minor = 0; minor < gpus.size(); minor++) {
            String name = gpus.get(minor) + ".0";
            files.write(
                    folder + "/gpus/" + name + "/information",
                    "Model: \t\t " + model + "\nGPU UUID: \t " + uuids.get(minor) + "\nBus Location: \t " + name
                            + "\nDevice Minor: \t " + minor + "\nGPU Excluded:\t No\n");
        }
    }
}

package dev.gpuvitals.health.simulated;

import dev.gpuvitals.health.operator.OperatorState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The made-up host's processes: systemd, containerd 1.6 with its config, the kubelet and one shim. */
public final class SimulatedProcesses {
    public static final int CONTAINERD_PID = 1342;
    public static final int KUBELET_PID = 1410;
    public static final int SHIM_PID = 1602;
    public static final String CONTAINERD_VERSION = "1.6.20";
    public static final String CONTAINERD_CONFIG_FILE = "/etc/containerd/config.toml";
    public static final String CONTAINERD_CONFIG = """
            version = 2

            [plugins."io.containerd.grpc.v1.cri".containerd]
              default_runtime_name = "nvidia"

            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
              runtime_type = "io.containerd.runc.v2"

            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]
              runtime_type = "io.containerd.runc.v2"

            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia.options]
              BinaryName = "/usr/local/nvidia/toolkit/nvidia-container-runtime"
            """;

    private final SimulatedFiles files;
    private final Instant bootedAt;

    SimulatedProcesses(SimulatedFiles files, Instant bootedAt) {
        this.files = files;
        this.bootedAt = bootedAt;
    }

    /** Adds a process that started 20 s after boot. */
    public void start(int pid, String... argv) {
        start(pid, bootedAt.plusSeconds(20), argv);
    }

    public void start(int pid, Instant started, String... argv) {
        String program = argv[0].substring(argv[0].lastIndexOf('/') + 1);
        String comm = program.substring(0, Math.min(15, program.length()));
        long ticks = Duration.between(bootedAt, started).toMillis() / 10;
        String folder = "/proc/" + pid;
        files.write(folder + "/cmdline", String.join("\0", argv) + "\0");
        mounts(pid, "shared:5");
        files.write(
                folder + "/stat",
                pid + " (" + comm + ") S 1 " + pid + " " + pid + " 0 -1 4194560 0 0 0 0 9 9 0 0 20 0 9 0 " + ticks
                        + " 0".repeat(30) + "\n");
        files.write(folder + "/comm", comm + "\n");
    }

    /** Adds a pod whose one idle process has a GPU mounted. */
    public void startGpuPod(int pid, String namespace, String name, Instant started) {
        String uid = "%08x-5c1d-4e7a-9b20-3f6a8d4c1e57".formatted(pid);
        start(pid, started, "/usr/bin/sleep", "infinity");
        files.write(
                "/proc/" + pid + "/cgroup",
                "0::/kubepods.slice/kubepods-pod" + uid.replace('-', '_') + ".slice/cri-containerd-" + pid
                        + ".scope\n");
        files.write("/proc/" + pid + "/mountinfo", """
                2101 1900 0:310 / / rw,relatime - overlay overlay rw
                2140 2101 0:91 /nvidia0 /dev/nvidia0 ro,nosuid,noexec - tmpfs tmpfs rw
                """);
        files.empty("/var/log/pods/" + namespace + "_" + name + "_" + uid);
    }

    public void end(int pid) {
        files.remove("/proc/" + pid);
    }

    /** Writes a process's mounts, with this propagation on {@code /run}: {@code shared:5}, {@code master:5} or none. */
    public void mounts(int pid, String runTag) {
        String driverRoot = OperatorState.DRIVER_CONTAINER_ROOT;
        files.write(
                "/proc/" + pid + "/mountinfo",
                "26 1 259:1 / / rw,relatime shared:1 - ext4 /dev/nvme0n1p1 rw\n"
                        + "22 26 0:20 / /proc rw,nosuid,nodev,noexec shared:12 - proc proc rw\n"
                        + ("25 26 0:23 / /run rw,nosuid,nodev " + runTag).strip() + " - tmpfs tmpfs rw,mode=755\n"
                        + (files.exists(driverRoot + "/usr")
                                ? "910 25 0:88 / " + driverRoot + " rw,relatime shared:410 - overlay overlay rw\n"
                                : ""));
    }

    /** Writes containerd's config, dated before containerd's start so that it is in force. */
    public void configureContainerd(String toml) {
        files.write(CONTAINERD_CONFIG_FILE, toml);
        files.touch(CONTAINERD_CONFIG_FILE, bootedAt.plusSeconds(10));
    }

    void startNode() {
        configureContainerd(CONTAINERD_CONFIG);
        List.of(
                        "/usr/bin/containerd",
                        "/usr/bin/runc",
                        "/usr/bin/kubelet",
                        "/usr/local/nvidia/toolkit/nvidia-container-runtime")
                .forEach(files::program);
        start(1, bootedAt, "/usr/lib/systemd/systemd");
        start(CONTAINERD_PID, "/usr/bin/containerd");
        start(KUBELET_PID, "/usr/bin/kubelet", "--container-runtime-endpoint=unix:///run/containerd/containerd.sock");
        start(SHIM_PID, bootedAt.plusSeconds(40), "/usr/bin/containerd-shim-runc-v2", "-namespace", "k8s.io");
    }
}

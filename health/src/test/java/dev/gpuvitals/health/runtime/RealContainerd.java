package dev.gpuvitals.health.runtime;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A real containerd whose socket, state and config lie under a made-up host root. It keeps that root's {@code /proc}
 * in step with its own life, in place of the simulated containerd.
 */
public final class RealContainerd implements AutoCloseable {
    private final Path program = TestServers.require("containerd");
    private final Path root;
    private @Nullable ChildProcess process;

    private RealContainerd(Path root) {
        this.root = root;
    }

    /** Not yet started. It uses the root's config file, or {@link SimulatedProcesses#CONTAINERD_CONFIG}. */
    public static RealContainerd under(Path hostRoot) throws IOException {
        RealContainerd containerd = new RealContainerd(hostRoot);
        containerd.unlist(SimulatedProcesses.CONTAINERD_PID);
        containerd.configure(
                Files.exists(containerd.config())
                        ? Files.readString(containerd.config())
                        : SimulatedProcesses.CONTAINERD_CONFIG);
        return containerd;
    }

    public Path socket() {
        return root.resolve("run/containerd/containerd.sock");
    }

    /** Writes the config, with tables added at its end that keep containerd's folders inside the root. */
    public void configure(String toml) throws IOException {
        boolean longNames = Pattern.compile("(?m)^version = \"?2").matcher(toml).find();
        String confined = toml.contains("conf_dir")
                ? ""
                : """

                [plugins.%s]
                  path = "%s"
                [plugins.%s.cni]
                  bin_dir = "%s"
                  conf_dir = "%4$s"
                """.formatted(
                                longNames ? "\"io.containerd.internal.v1.opt\"" : "opt",
                                root.resolve("opt/containerd"),
                                longNames ? "\"io.containerd.grpc.v1.cri\"" : "cri",
                                root.resolve("etc/cni"));
        Files.createDirectories(config().getParent());
        Files.writeString(config(), toml + confined);
    }

    /** Returns once it serves. */
    public void start() throws IOException {
        ChildProcess started = launch();
        process = started;
        list(started.handle().pid());
        started.awaitUntil("containerd to boot", () -> started.log().contains("containerd successfully booted"));
    }

    /** For a config that it refuses. */
    public ChildProcess.Result startAndExit() {
        try (ChildProcess doomed = launch()) {
            return new ChildProcess.Result(doomed.awaitExit(), doomed.log());
        }
    }

    public void freeze() {
        requireNonNull(process).signal("STOP");
    }

    public void thaw() {
        requireNonNull(process).signal("CONT");
    }

    /** SIGTERM, which removes the socket. */
    public void stop() throws IOException {
        requireNonNull(process).signal("TERM");
        process.awaitExit();
        kill();
    }

    /** SIGKILL, which leaves the socket behind. */
    public void kill() throws IOException {
        if (process != null) {
            process.close();
            unlist(process.handle().pid());
            process = null;
        }
    }

    @Override
    public void close() throws IOException {
        kill();
    }

    private Path config() {
        return root.resolve("etc/containerd/config.toml");
    }

    private ChildProcess launch() {
        return ChildProcess.start(
                program,
                "--config=" + config(),
                "--root=" + root.resolve("var/lib/containerd"),
                "--state=" + root.resolve("run/containerd"),
                "--address=" + socket());
    }

    private void list(long pid) throws IOException {
        Instant now = Instant.now();
        Instant boot = Boot.read(new HostRoot(root), now).map(Boot::at).orElse(now);
        Path draft = Files.createDirectories(root.resolve("proc/.draft"));
        Files.writeString(draft.resolve("comm"), "containerd\n");
        Files.writeString(draft.resolve("cmdline"), "/usr/bin/containerd\0");
        Files.writeString(
                draft.resolve("stat"),
                pid + " (containerd) S" + " 0".repeat(18) + " "
                        + Duration.between(boot, now).toMillis() / 10 + " 0\n");
        Files.writeString(draft.resolve("mountinfo"), "26 1 259:1 / / rw shared:1 - ext4 /dev/root rw\n");
        unlist(pid);
        Files.move(draft, root.resolve("proc/" + pid));
    }

    private void unlist(long pid) throws IOException {
        for (String name : List.of("stat", "comm", "cmdline", "mountinfo", "")) {
            Files.deleteIfExists(root.resolve("proc/" + pid).resolve(name));
        }
    }
}

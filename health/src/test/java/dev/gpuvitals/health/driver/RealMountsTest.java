package dev.gpuvitals.health.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The host root is reached through {@code /proc/PID/root} of another mount namespace, as it is from a pod. */
class RealMountsTest {
    @Test
    void aDriverRootCanBeReplacedUnderTheChecks(@TempDir Path folder) throws IOException {
        Path unshare = TestServers.require("unshare");
        Path nsenter = TestServers.require("nsenter");
        assumeTrue(ChildProcess.run(unshare, "-m", "true").exitCode() == 0, "a mount namespace needs CAP_SYS_ADMIN");
        Path mountPoint = Files.createDirectories(folder.resolve("run/nvidia/driver"));
        try (ChildProcess namespace = ChildProcess.start(unshare, "-m", "sh", "-c", "echo up && exec sleep 600")) {
            namespace.awaitUntil("the namespace", () -> namespace.log().contains("up"));
            long pid = namespace.handle().pid();
            Runnable mount =
                    () -> ChildProcess.run(nsenter, "-t", pid, "-m", "mount", "-nt", "tmpfs", "none", mountPoint)
                            .orFail();
            mount.run();
            CheckBench node = new CheckBench(
                    SimulatedHost.at(Path.of("/proc/" + pid + "/root" + folder)).build());
            node.assertHealthy();
            assertThat(mountPoint).as("the same folder outside the namespace").isEmptyDirectory();

            // This fails with EBUSY if a check has left anything under the root open.
            ChildProcess.run(nsenter, "-t", pid, "-m", "umount", "-n", mountPoint)
                    .orFail();
            node.only(Reason.DRIVER_MOUNT_STALE, Severity.CRITICAL);

            mount.run();
            node.host.driver().install();
            node.assertHealthy();
        }
    }
}

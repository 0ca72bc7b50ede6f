package dev.gpuvitals.health.host.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kernel's own files, of a node that is a set of namespaces. Each daemon is {@code sleep} under another name. */
class RealProcessesTest {
    private static final String NODE = """
            cd "$0" && chmod 755 . && mount -n -t tmpfs none /run && mkdir -p /run/nvidia/driver || exit
            for name in crio kubelet dockerd; do cp "$(command -v sleep)" $name; done
            setpriv --reuid 1000 --regid 1000 --clear-groups ./kubelet 600 &
            unshare --pid --fork ./dockerd 600 &
            unshare --mount sh -c 'mount -n -t tmpfs none $0 && mkdir $0/usr && exec ./crio 600' /run/nvidia/driver &
            echo up
            wait
            """;

    @Test
    void onlyTheNodesDaemonIsFoundAndItsMountsAreSeen(@TempDir Path folder) throws IOException {
        Path unshare = TestServers.require("unshare");
        assumeTrue(ChildProcess.run(unshare, "-m", "true").exitCode() == 0, "a mount namespace needs CAP_SYS_ADMIN");
        try (ChildProcess node =
                ChildProcess.start(unshare, "-mpf", "--kill-child", "--mount-proc", "sh", "-c", NODE, folder)) {
            node.awaitUntil("the node", () -> node.log().contains("up"));
            HostRoot host = new HostRoot(Path.of("/proc/" + node.handle().pid() + "/root"));
            String[] names = {"crio", "kubelet", "dockerd"};
            await().atMost(ChildProcess.PATIENCE)
                    .until(() -> host.processes().named(names).size() == names.length);

            assertThat(NodeProcesses.daemons(host, host.processes(), names))
                    .extracting(HostProcess::comm)
                    .containsExactly("crio");
            assertThat(host.list(DriverRoot.PATH)).isEmpty();
            assertThat(Files.isDirectory(DriverRoot.view(host).resolve(DriverRoot.PATH + "/usr")))
                    .isTrue();
        }
    }
}

package dev.gpuvitals.health.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.bundle.Bundle;
import dev.gpuvitals.health.bundle.BundleRecorder;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.DriverRoot;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedFiles;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** As under OpenShift's kubens.service, the driver container's mount never reaches process 1. */
class RuntimeMountNamespaceTest {
    private static final String RUNTIME = "/proc/" + SimulatedProcesses.CONTAINERD_PID;
    private static final String MOUNT = RUNTIME + "/root" + DriverRoot.PATH;

    @TempDir
    Path folder;

    private SimulatedHost host;
    private SimulatedFiles files;
    private CheckBench node;

    @BeforeEach
    void layOut() throws IOException {
        host = SimulatedHost.at(folder.resolve("node")).build();
        files = host.files();
        files.empty(RUNTIME + "/root/run/nvidia");
        Files.move(Path.of(host.root() + DriverRoot.PATH), Path.of(host.root() + MOUNT));
        files.empty(DriverRoot.PATH);
        node = new CheckBench(host);
    }

    @Test
    void itIsHealthyLiveAndInABundle() throws IOException {
        BundleRecorder recorder = new BundleRecorder(host.root());
        new CheckBench(host, recorder.host()).assertHealthy();
        recorder.write(folder.resolve("bundle"), node.now, Map.of());
        try (Bundle bundle = Bundle.open(folder.resolve("bundle"))) {
            new CheckBench(host, bundle.host()).assertHealthy();
        }
    }

    @Test
    void aStaleOrAbsentMountIsRaisedThere() {
        files.empty(MOUNT + "/proc/driver/nvidia");
        assertThat(node.only(Reason.DRIVER_MOUNT_STALE, Severity.CRITICAL)
                        .evidence()
                        .get(0))
                .contains("is empty");
        files.empty(MOUNT);
        node.only(Reason.DRIVER_MOUNT_STALE, Severity.CRITICAL);
    }

    @Test
    void itsLibrariesAreComparedWithTheModule() {
        files.write("/sys/module/nvidia/version", "550.90.07\n");
        node.only(Reason.DRIVER_VERSION_MISMATCH, Severity.CRITICAL);
    }

    @Test
    void whileTheRuntimeRestartsNothingIsKnown() {
        host.processes().end(SimulatedProcesses.CONTAINERD_PID);
        host.processes().end(SimulatedProcesses.KUBELET_PID);
        assertThat(node.findings()).isEmpty();
        assertThat(node.unknowns()).containsExactly("driver-root");
    }

    @Test
    void withoutTheHostsProcessesAnAbsentMountIsRaisedUnlessANamespaceIsPinned() {
        host.processes().end(SimulatedProcesses.CONTAINERD_PID);
        host.processes().end(SimulatedProcesses.KUBELET_PID);
        host.processes().end(2);
        host.processes().start(1, "java");
        node.only(Reason.DRIVER_MOUNT_STALE, Severity.CRITICAL);

        files.write("/run/kubens/mnt", "");
        assertThat(node.findings()).isEmpty();
        assertThat(node.unknowns()).contains("driver-root");
    }

    @Test
    void aTenantsNamespaceDoesNotStandIn() {
        files.write(RUNTIME + "/status", "Uid:\t1000\t1000\t1000\t1000\n");
        node.only(Reason.DRIVER_MOUNT_STALE, Severity.CRITICAL);
    }

    @Test
    void onlyTheKernelsLinkToARootIsFollowed() throws IOException {
        files.link(RUNTIME + "/root", "/");
        assertThat(new HostRoot(host.root()).rootOf(SimulatedProcesses.CONTAINERD_PID))
                .isEmpty();
    }
}

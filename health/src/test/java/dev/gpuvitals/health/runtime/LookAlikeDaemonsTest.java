package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node with no runtime, and processes that are named like one. */
class LookAlikeDaemonsTest {
    private static final int PID = 77001;

    private RuntimeRig rig;

    @BeforeEach
    void layOut(@TempDir Path folder) {
        rig = new RuntimeRig(folder).bare(Flavor.CONTAINERD, false);
        rig.host.processes().end(SimulatedProcesses.KUBELET_PID);
        rig.reply = RuntimeRig.DOWN;
    }

    @ParameterizedTest
    @ValueSource(strings = {"kubelet", "kubelite", "k3s server", "containerd -c /home/u/c.toml", "dockerd", "crio"})
    void aUsersProcessRaisesNothingAndRootsDoes(String command) throws IOException {
        rig.host.files().write("/home/u/c.toml", "version = 2\n[plugins\n");
        rig.host.processes().start(PID, command.split(" "));
        rig.host.files().write("/proc/" + PID + "/status", "Uid:\t1000\t1000\t1000\t1000\n");
        assertNoRuntime();

        rig.host.files().write("/proc/" + PID + "/status", "Uid:\t0\t0\t0\t0\n");
        RuntimeRig.finding(rig.probeFor(60), Reason.RUNTIME_UNREACHABLE);
    }

    @Test
    void aKubeletIsRememberedUntilItIsRemoved() throws IOException {
        rig.host.files().write("/etc/kubernetes/kubelet.conf", "");
        rig.host.processes().start(PID, "/usr/bin/kubelet", "--kubeconfig=/etc/kubernetes/kubelet.conf");
        rig.probeFor(2);
        rig.host.processes().end(PID);
        RuntimeRig.finding(rig.probeFor(120), Reason.RUNTIME_UNREACHABLE);

        rig.host.files().remove("/etc/kubernetes");
        assertNoRuntime();
    }

    @Test
    void aRuntimeWithNoKubeletIsRememberedUntilItIsRemoved() throws IOException {
        rig.host.processes().start(PID, "/usr/bin/containerd");
        rig.reply = RuntimeRig.UP;
        rig.probeFor(2);
        rig.host.processes().end(PID);
        rig.reply = new CriProbe.Silence(CriProbe.Cause.NO_SOCKET);
        RuntimeRig.finding(rig.probeFor(60), Reason.RUNTIME_UNREACHABLE);

        rig.host.files().remove("/usr/bin/containerd");
        assertNoRuntime();
    }

    private void assertNoRuntime() throws IOException {
        Outcome socket = rig.probeFor(30);
        assertThat(List.of(socket, rig.run("runtime-config"), rig.run("runtime-restarts")))
                .containsOnly(RuntimeChecks.NO_RUNTIME);
    }
}

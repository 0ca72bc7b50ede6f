package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuntimeLocatorTest {
    @TempDir
    Path folder;

    private SimulatedHost host;

    @BeforeEach
    void layOut() {
        host = SimulatedHost.at(folder).build();
        host.processes().end(SimulatedProcesses.KUBELET_PID);
    }

    @ParameterizedTest
    @CsvSource({
        "kubelet, CONTAINERD, /run/containerd/containerd.sock",
        "kubelet --container-runtime-endpoint unix:///var/run/crio/crio.sock, CRIO, /var/run/crio/crio.sock",
        "kubelet --container-runtime=docker, DOCKER, /run/dockershim.sock",
        "kubelet --config=/etc/kubelet.yaml, DOCKER, /var/run/cri-dockerd.sock",
        "kubelet --container-runtime-endpoint=/run/k3s/containerd/containerd.sock, RKE2, /run/k3s/containerd/containerd.sock",
        "k3s-agent agent, K3S, /run/k3s/containerd/containerd.sock",
        "k3s server --docker, DOCKER, /run/k3s/cri-dockerd/cri-dockerd.sock",
        "k3s server --container-runtime-endpoint=/run/containerd/containerd.sock, CONTAINERD, /run/containerd/containerd.sock",
        "kubelite, MICROK8S, /var/snap/microk8s/common/run/containerd.sock"
    })
    void followsTheKubeletAndNotAnIdleContainerd(String kubelet, Flavor flavor, String socket) throws IOException {
        host.files()
                .write("/etc/kubelet.yaml", "a: {b: 1}\ncontainerRuntimeEndpoint: unix:///var/run/cri-dockerd.sock\n");
        host.processes().start(50, kubelet.split(" "));

        ContainerRuntime runtime = locate();

        assertThat(runtime.flavor()).isEqualTo(flavor);
        assertThat(runtime.socket()).isEqualTo(socket);
        assertThat(runtime.daemon().isPresent()).isEqualTo(flavor == Flavor.CONTAINERD);
    }

    @Test
    void passesOverDockersContainerdAndThoseInPods() throws IOException {
        host.processes().start(50, "kubelet");
        host.processes().start(60, "containerd", "--config", "/var/run/docker/containerd/containerd.toml");
        host.processes().start(70, "containerd");
        host.files().link("/proc/1/ns/pid", "pid:[1]");
        host.files().link("/proc/70/ns/pid", "pid:[2]");

        assertThat(locate().daemon().map(HostProcess::pid)).contains(SimulatedProcesses.CONTAINERD_PID);
    }

    @Test
    void usesFilesWhileTheKubeletAndTheDaemonAreDown() throws IOException {
        host.processes().end(SimulatedProcesses.CONTAINERD_PID);
        host.files()
                .write(
                        "/var/lib/kubelet/kubeadm-flags.env",
                        "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///run/c.sock\"\n");
        host.files()
                .write(
                        "/etc/systemd/system/containerd.service",
                        "[Service]\nExecStart=/bin/containerd --config /opt/c.toml\n");

        ContainerRuntime runtime = locate();

        assertThat(runtime.hasKubelet()).isTrue();
        assertThat(runtime.socket()).isEqualTo("/run/c.sock");
        assertThat(runtime.namedConfig()).contains("/opt/c.toml");
    }

    private ContainerRuntime locate() throws IOException {
        return new RuntimeLocator(() -> 0)
                .locate(host.observe(Observation.Mode.OFFLINE))
                .orElseThrow();
    }
}

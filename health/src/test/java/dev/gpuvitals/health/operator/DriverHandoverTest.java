package dev.gpuvitals.health.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedFiles;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.simulated.SimulatedOperator;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DriverHandoverTest {
    private final AtomicLong nanos = new AtomicLong();
    private final DriverHandover handover = new DriverHandover(Duration.ofMinutes(25), nanos::get);

    CheckBench node;
    SimulatedFiles files;

    @BeforeEach
    void layOut(@TempDir Path root) {
        node = new CheckBench(SimulatedHost.at(root).build());
        files = node.host.files();
    }

    @ParameterizedTest
    @CsvSource({
        "client, paused-for-driver-upgrade",
        "dcgm-exporter, paused-for-mig-change",
        "device-plugin, custom_paused-for-driver-upgrade"
    })
    void letsGoForAsLongAsALabelIsPaused(String component, String value) {
        node.labels.put("nvidia.com/gpu.deploy." + component, value);
        assertThat(after(0)).get().asString().contains(component, value);
        assertThat(after(120)).isPresent();
        node.labels.put("nvidia.com/gpu.deploy." + component, "true");
        assertThat(after(0)).isEmpty();
    }

    @Test
    void ignoresLabelsThatNothingWillTakeOff() {
        node.labels.put("nvidia.com/gpu.deploy.nvsm", "paused-for-mig-change");
        assertThat(after(0)).isEmpty();
        node.labels.put("nvidia.com/gpu.deploy.client", "paused-for-driver-upgrade");
        node.host.operator().remove();
        assertThat(after(0)).isPresent();
        assertThat(after(26)).isEmpty();
    }

    @Test
    void letsGoUntilTheDriverContainerIsReadyAgain() {
        stopContainer();
        assertThat(after(20)).isPresent();
        files.write(OperatorState.DRIVER_CONTAINER_READY, "");
        assertThat(after(0)).isEmpty();
    }

    @Test
    void doesNotWaitForEver() {
        stopContainer();
        assertThat(after(26)).isEmpty();
    }

    @Test
    void comesBackAfterAnUninstall() {
        stopContainer();
        node.host.operator().remove();
        assertThat(after(1)).isPresent();
        assertThat(after(2)).isEmpty();
    }

    @Test
    void comesBackForAHostDriver() {
        stopContainer();
        files.write(Stage.DRIVER.readyFile(), "IS_HOST_DRIVER=true\n");
        assertThat(after(0)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAgentThatStartsWithoutTheFileWaitsOnlyForAFreshChange(boolean fresh) {
        files.remove(OperatorState.DRIVER_CONTAINER_READY);
        if (fresh) {
            files.touch(Stage.FOLDER, Instant.now());
        }
        assertThat(after(0).isPresent()).isEqualTo(fresh);
    }

    @ParameterizedTest
    @CsvSource({
        "workload.config, vm-passthrough",
        "workload.config, vm-vgpu",
        "deploy.vfio-manager, true",
        "deploy.vgpu-manager, true",
        "deploy.vgpu-device-manager, true"
    })
    void staysOffGpusThatAreForVirtualMachines(String label, String value) {
        node.labels.put("nvidia.com/gpu." + label, value);
        assertThat(after(0)).get().asString().contains(label, value);
        assertThat(after(600)).isPresent();
        node.labels.clear();
        assertThat(after(0)).isEmpty();
    }

    @Test
    void goesByTheOperatorWhereItIgnoresTheWorkloadLabel() {
        node.labels.put("nvidia.com/gpu.workload.config", "vm-passthrough");
        node.labels.put("nvidia.com/gpu.deploy.device-plugin", "true");
        node.labels.put("nvidia.com/gpu.deploy.vgpu-manager", "false");
        assertThat(after(0)).isEmpty();
    }

    @Test
    void comesBackWhenAnUninstallLeftAVirtualMachineLabel() {
        node.labels.put("nvidia.com/gpu.deploy.vfio-manager", "true");
        node.host.operator().remove();
        assertThat(after(0)).isPresent();
        assertThat(after(26)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "nvidia-vgpu-manager-daemonset, nvidia-vgpu-manager-ctr",
        "nvidia-vgpu-manager-ubuntu22.04-7c6d7bd86b, nvidia-driver-ctr",
        "nvidia-vfio-manager, nvidia-vfio-manager"
    })
    void withoutLabelsItGoesByTheOperatorsPods(String daemonSet, String container) {
        node.host.operator().log(daemonSet, "k8s-driver-manager", 0, Instant.now(), "started");
        node.host.operator().log(daemonSet, container, 0, Instant.now(), "started");
        assertThat(after(600)).get().asString().contains("virtual machines");
        files.remove(SimulatedOperator.podFolder(daemonSet));
        assertThat(after(0)).isEmpty();
    }

    @Test
    void aTenantsPodOfThatNameBlindsNothing() {
        files.write("/var/log/pods/tenant_nvidia-vfio-manager-x7k2p_1234/k8s-driver-manager/0.log", "");
        assertThat(after(0)).isEmpty();
    }

    @Test
    void norDoesOneThatNeverStartsWhereNoOperatorRuns() {
        node.host.operator().remove();
        String pod = SimulatedOperator.podFolder("nvidia-vfio-manager");
        files.empty(pod + "/k8s-driver-manager");
        assertThat(after(0)).isEmpty();
        files.write(pod + "/k8s-driver-manager/0.log", "");
        assertThat(after(0)).get().asString().contains("virtual machines");
    }

    private void stopContainer() {
        assertThat(after(0)).isEmpty();
        files.remove(OperatorState.DRIVER_CONTAINER_READY);
        assertThat(after(0)).get().asString().contains(".driver-ctr-ready");
    }

    private Optional<String> after(int minutes) {
        nanos.addAndGet(Duration.ofMinutes(minutes).toNanos());
        return handover.reasonToLetGo(new HostRoot(node.host.root()), node);
    }
}

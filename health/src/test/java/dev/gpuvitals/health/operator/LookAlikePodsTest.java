package dev.gpuvitals.health.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.bundle.Bundle;
import dev.gpuvitals.health.bundle.BundleRecorder;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedFiles;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tenants' pods that are named like the Operator's, on a node with a host driver. */
class LookAlikePodsTest {
    private static final String VALIDATOR = "nvidia-operator-validator-b7k2p";
    private static final String DRIVER = "nvidia-driver-daemonset-b7k2p";
    private static final String FROM_HOST = "0:23 /nvidia/validations";
    private static final String OWN_VOLUME = "0:99 /nvidia/validations";

    @TempDir
    Path folder;

    private SimulatedHost host;
    private SimulatedFiles files;
    private CheckBench node;
    private int pods;

    @BeforeEach
    void layOut() {
        host = SimulatedHost.at(folder.resolve("node")).hostDriver().build();
        host.operator().remove();
        files = host.files();
        node = new CheckBench(host);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void withoutTheOperatorsFolderEvenExactNamesRaiseNothing(boolean mps) {
        files.remove("/run/nvidia");
        if (mps) {
            files.empty("/run/nvidia/mps");
        }
        pod("gpu-operator", VALIDATOR, "driver-validation");
        pod("team-a", DRIVER, "nvidia-driver-ctr");
        node.assertHealthy();
    }

    @ParameterizedTest
    @CsvSource({
        "nvidia-gpu-driver-test, nvidia-driver-ctr",
        "nvidia-operator-validator-copy, driver-validation",
        "nvidia-gpu-driver-test-b7k2p, nvidia-smi",
        "nvidia-operator-validator-debug, nvidia-operator-validator-debug",
        VALIDATOR + ", main"
    })
    void afterAnUninstallANearNameRaisesNothing(String name, String container) {
        pod("team-a", name, container);
        node.assertHealthy();
    }

    @Test
    void afterAnUninstallAnExactCopyIsKnownByWhatItMayMount() {
        run(pod("team-a", VALIDATOR, "driver-validation"), OWN_VOLUME);
        node.assertHealthy();
    }

    @Test
    void afterAnUninstallADriverPodIsKnownByItsSandboxsPids() {
        sandbox(pod("team-a", DRIVER, ""));
        node.assertHealthy();
    }

    @Test
    void theRuntimesMonitorOfAContainerLendsItNoRights() throws IOException {
        host.operator().install();
        int tenant = pod("team-a", DRIVER, "nvidia-driver-ctr");
        withHostPids(tenant, "conmon", Files.readString(host.root().resolve("proc/1/mountinfo")));
        assertThat(namespaces()).containsExactly("gpu-operator");

        withHostPids(tenant, "nvidia-driver", "90 80 0:300 / / rw - overlay overlay rw\n");
        assertThat(namespaces()).containsExactly("team-a");
    }

    @Test
    void aValidatorThatKeepsCrashingAtALaterStageIsBelieved() {
        files.write(Stage.DRIVER.readyFile(), "IS_HOST_DRIVER=true\n");
        files.write(Stage.TOOLKIT.readyFile(), "");
        sandbox(pod("infra", VALIDATOR, "cuda-validation"));
        assertThat(node.findings()).extracting(Finding::reason).containsExactly(Reason.VALIDATION_STALLED);
    }

    @Test
    void inAUsualNamespaceSoIsOneThatCrashesAtTheFirst() {
        sandbox(pod("gpu-operator", VALIDATOR, "driver-validation"));
        node.only(Reason.VALIDATION_STALLED, Severity.CRITICAL);
    }

    @Test
    void afterARebootThatLetsNoPodStartTheOperatorStillOwesTheDriver() throws IOException {
        files.remove("/run/nvidia");
        files.remove("/sys/module/nvidia");
        pod("team-a", DRIVER, "nvidia-driver-ctr");
        assertThat(namespaces()).isEmpty();

        pod("gpu-operator", DRIVER, "nvidia-driver-ctr");
        assertThat(namespaces()).containsExactly("gpu-operator");
    }

    @Test
    void theOperatorIsFoundInAnyNamespaceAndOutranksAUsualOne() {
        pod("gpu-operator", VALIDATOR, "driver-validation");
        pod("gpu-operator", DRIVER, "nvidia-driver-ctr");
        run(pod("infra", VALIDATOR, "driver-validation"), OWN_VOLUME);
        run(pod("infra", "nvidia-device-plugin-daemonset-m4q8z", "toolkit-validation"), FROM_HOST);

        assertThat(node.only(Reason.VALIDATION_STALLED, Severity.CRITICAL).remedy())
                .contains("-n infra ");
    }

    @Test
    void anOperatorThatCanStartNothingIsStillBelieved() {
        pod("infra", VALIDATOR, "");
        run(pods, OWN_VOLUME);
        node.only(Reason.VALIDATION_STALLED, Severity.CRITICAL);
    }

    @Test
    void onceTheOperatorWasSeenNoOtherNamespaceTakesItsPlace() {
        run(pod("infra", VALIDATOR, "driver-validation"), FROM_HOST);
        node.only(Reason.VALIDATION_STALLED, Severity.CRITICAL);

        host.operator().remove();
        pod("team-a", VALIDATOR, "");
        node.assertHealthy();
    }

    @Test
    void besideTheOperatorATenantEarnsNoGraceAndNoHandover() {
        host.operator().install();
        host.operator().stallAt(Stage.DRIVER);
        pod("a-team", DRIVER, "nvidia-driver-ctr");
        files.touch("/var/log/pods/a-team_" + DRIVER + "_" + uid(pods), node.now);

        node.only(Reason.VALIDATION_STALLED, Severity.CRITICAL);
        assertThat(new DriverHandover(Duration.ofMinutes(25)).reasonToLetGo(new HostRoot(host.root()), node))
                .isEmpty();
    }

    @Test
    void onlyTheOperatorsManagerPodMakesAHostForVirtualMachines() throws IOException {
        host.operator().install();
        node.source(Telemetry.State.RELEASED, Duration.ofHours(1));
        pod("team-a", "nvidia-vgpu-manager-daemonset-b7k2p", "nvidia-vgpu-manager-ctr");
        assertThat(DriverHandover.isForVirtualMachines(new HostRoot(host.root()), node))
                .isFalse();
        assertThat(node.unknowns()).contains("driver-answers");

        host.operator().remove();
        pod("gpu-operator", "nvidia-vgpu-manager-daemonset-b7k2p", "nvidia-vgpu-manager-ctr");
        node.assertHealthy();
    }

    @Test
    void aBundleKeepsTheProof() throws IOException {
        pod("gpu-operator", VALIDATOR, "driver-validation");
        run(pod("infra", VALIDATOR, "driver-validation"), FROM_HOST);
        BundleRecorder recorder = new BundleRecorder(host.root());
        new CheckBench(host, recorder.host()).round();
        recorder.write(folder.resolve("bundle"), node.now, Map.of());

        try (Bundle bundle = Bundle.open(folder.resolve("bundle"))) {
            assertThat(OperatorPod.list(bundle.host()))
                    .extracting(OperatorPod::qualifiedName)
                    .containsExactly("infra/" + VALIDATOR);
        }
    }

    @Test
    void moreLogFoldersThanCanBeListedHideNothing() throws IOException {
        pod("infra", VALIDATOR, "driver-validation");
        for (int pod = 0; pod < 18_000; pod++) {
            Files.createFile(host.root().resolve("var/log/pods/team-a_" + "j".repeat(200) + "_" + uid(pod)));
        }
        node.only(Reason.VALIDATION_STALLED, Severity.CRITICAL);
    }

    /** With no container, none has started. */
    private int pod(String namespace, String name, String container) {
        String path = "/var/log/pods/" + namespace + "_" + name + "_" + uid(++pods);
        files.empty(path);
        if (!container.isEmpty()) {
            files.write(path + "/" + container + "/0.log", "2026-01-05T10:00:00Z stderr F hello\n");
        }
        return pods;
    }

    private void run(int pod, String volume) {
        int pid = 5000 + pod;
        host.processes().start(pid, "sleep");
        files.write("/proc/" + pid + "/status", "Uid:\t0\t0\t0\t0\nNSpid:\t" + pid + "\t1\n");
        files.write("/proc/" + pid + "/cgroup", "0::/kubepods/pod" + uid(pod) + "/" + pid + "\n");
        files.write("/proc/" + pid + "/mountinfo", "91 90 " + volume + " " + Stage.FOLDER + " rw - tmpfs tmpfs rw\n");
    }

    private void sandbox(int pod) {
        run(pod, OWN_VOLUME);
        files.write("/proc/" + (5000 + pod) + "/mountinfo", "90 80 0:300 / / ro - overlay overlay ro\n");
    }

    private void withHostPids(int pod, String program, String mounts) {
        host.processes().start(6000, program);
        files.write("/proc/6000/status", "Uid:\t0\t0\t0\t0\nNSpid:\t6000\n");
        files.write("/proc/6000/cgroup", "0::/kubepods/pod" + uid(pod) + "/" + program + "\n");
        files.write("/proc/6000/mountinfo", mounts);
    }

    private List<String> namespaces() throws IOException {
        return OperatorPod.list(new HostRoot(host.root())).stream()
                .map(pod -> pod.folder().namespace())
                .distinct()
                .toList();
    }

    private static String uid(int pod) {
        return "%08x-77aa-4d0e-9c11-0f3a6d2b8e41".formatted(pod);
    }
}

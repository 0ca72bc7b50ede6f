package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.operator.Stage;
import dev.gpuvitals.health.runtime.config.ReportedConfig;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigCheckTest {
    private static final String GOOD = SimulatedProcesses.CONTAINERD_CONFIG;
    private static final String REVERTED = "version = 2\n";
    private static final String FILE = SimulatedProcesses.CONTAINERD_CONFIG_FILE;

    @TempDir
    Path folder;

    private RuntimeRig rig;

    @BeforeEach
    void layOut() {
        rig = new RuntimeRig(folder);
    }

    @ParameterizedTest
    @CsvSource({
        "version = 2, version = [, RUNTIME_CONFIG_INVALID, CRITICAL",
        "version = 2, '#', RUNTIME_CONFIG_IGNORED, CRITICAL",
        "nvidia, runc2, RUNTIME_BINARY_MISSING, CRITICAL",
        "default_runtime_name, '#', NVIDIA_RUNTIME_NOT_DEFAULT, WARNING",
        "'(?s)\\[.*', '', NVIDIA_RUNTIME_MISSING, CRITICAL"
    })
    void eachReasonIsRaisedAndClears(String pattern, String by, Reason reason, Severity severity) throws IOException {
        rig.mode = Observation.Mode.OFFLINE;
        rig.version = Optional.of("1.6.20");
        assertThat(run()).isInstanceOf(Outcome.Passed.class);

        rig.host.processes().configureContainerd(GOOD.replaceAll(pattern, by));
        assertThat(RuntimeRig.finding(run(), reason).severity()).isEqualTo(severity);

        rig.host.processes().configureContainerd(GOOD);
        assertThat(run()).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void aNewDropInIsNoticedAndIsOnlyAWarningUntilTheNextRestart() throws IOException {
        rig.host.processes().configureContainerd("imports = [\"/etc/containerd/conf.d/*.toml\"]\n" + GOOD);
        assertThat(run()).isInstanceOf(Outcome.Passed.class);

        rig.host.files().write("/etc/containerd/conf.d/a.toml", "[plugins.\"io.containerd.grpc.v1.cri\".registry]\n");

        Finding finding = RuntimeRig.finding(run(), Reason.RUNTIME_CONFIG_IGNORED);
        assertThat(finding.severity()).isEqualTo(Severity.WARNING);
        assertThat(finding.message()).contains("a.toml line 1", "next restart");
    }

    @Test
    void aRuntimeThatAnswersOnTheseFilesOverrulesOurParser() throws IOException {
        rig.host.processes().configureContainerd("version = [");
        assertThat(run()).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void theStartUpLineGivesTheVersionBeforeTheFlag() throws IOException {
        rig.mode = Observation.Mode.OFFLINE;
        rig.version = Optional.of("2.3.0");
        rig.host.processes().configureContainerd(GOOD.replace("version = 2", "version = 3"));
        rig.host
                .files()
                .write(
                        "/var/log/syslog",
                        rig.host.bootedAt().plusSeconds(21)
                                + " n containerd[7]: level=info msg=\"starting containerd\" revision=8fc6 version=v1.7.20\n");

        assertThat(RuntimeRig.finding(run(), Reason.RUNTIME_CONFIG_INVALID)
                        .evidence()
                        .toString())
                .contains("v1.7.20");
    }

    @Test
    void aStartUpLineFromAnotherTimeIsNotTheDaemons() throws IOException {
        rig.mode = Observation.Mode.OFFLINE;
        rig.version = Optional.of("2.3.0");
        rig.host.processes().configureContainerd("version = 3\n");
        rig.host.files().write("/etc/cdi/nvidia.yaml", "kind: nvidia.com/gpu\n");
        rig.host
                .files()
                .write(
                        "/var/log/syslog",
                        rig.now() + " n containerd[1342]: msg=\"starting containerd\" version=v1.7.20\n");
        assertThat(run()).isInstanceOf(Outcome.Passed.class);
    }

    @ParameterizedTest
    @CsvSource({"2.3.4, Failed", "2.4.0, Passed"})
    void cdiCannotBeTurnedOffFrom24(String version, String expected) throws IOException {
        rig.mode = Observation.Mode.OFFLINE;
        rig.version = Optional.of(version);
        rig.host
                .processes()
                .configureContainerd("version = 3\n[plugins.'io.containerd.cri.v1.runtime']\nenable_cdi = false\n");
        rig.host.files().write("/etc/cdi/nvidia.yaml", "kind: nvidia.com/gpu\n");
        assertThat(run().getClass().getSimpleName()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        1.6.20 | "other": 1                                      | Failed
        2.3.4  | "enableCDI": false, "cdiSpecDirs": ["/etc/cdi"] | Failed
        2.4.0  | "cdiSpecDirs": ["/etc/cdi"]                     | Passed
        """)
    void aDaemonThatReportsCdiFoldersAndNoSwitchUsesCdi(String version, String keys, String expected)
            throws IOException {
        rig.host.processes().configureContainerd(REVERTED);
        rig.host.files().write("/etc/cdi/nvidia.yaml", "kind: nvidia.com/gpu\n");
        rig.reply = new CriProbe.Answer("containerd", version, ReportedConfig.parse("""
            {"containerd": {"defaultRuntimeName": "runc", "runtimes": {"runc": {}}}, %s}
            """.formatted(keys)));
        assertThat(run().getClass().getSimpleName()).isEqualTo(expected);
    }

    @Test
    void aNodeWithNoGpuForContainersNeedsNoNvidiaRuntime() throws IOException {
        rig.host.processes().configureContainerd(REVERTED);
        rig.host.gpus().forEach(gpu -> rig.host.pci().bind(gpu, "vfio-pci"));
        assertThat(run()).isInstanceOf(Outcome.Passed.class);
        rig.host.files().empty("/sys/bus/pci/devices");
        assertThat(run()).isInstanceOf(Outcome.Passed.class);
    }

    @Test
    void anInstallOrUpgradeGetsTheDriverGraceAndNoMore() throws IOException {
        rig.host.processes().configureContainerd(REVERTED);
        rig.host.operator().stallAt(Stage.TOOLKIT);
        rig.host.files().touch(Stage.FOLDER, rig.now());
        assertThat(run()).isInstanceOf(Outcome.Skipped.class);

        rig.skip(26 * 60);
        RuntimeRig.finding(run(), Reason.NVIDIA_RUNTIME_MISSING);

        rig.host.files().touch(Stage.FOLDER, rig.now());
        RuntimeRig.finding(run(), Reason.NVIDIA_RUNTIME_MISSING);
    }

    @Test
    void aToolkitPodThatStopsGetsTimeToBeReplaced() throws IOException {
        rig.host
                .operator()
                .log(
                        "nvidia-container-toolkit-daemonset",
                        "nvidia-container-toolkit-ctr",
                        0,
                        rig.host.bootedAt(),
                        "up");
        rig.host.processes().configureContainerd(REVERTED);
        rig.host.files().touch(FILE, rig.now());
        assertThat(run()).isInstanceOf(Outcome.Skipped.class);

        rig.skip(6 * 60);
        RuntimeRig.finding(run(), Reason.NVIDIA_RUNTIME_MISSING);
    }

    @Test
    void anUninstallRaisesNothing() throws IOException {
        rig.host.processes().configureContainerd(REVERTED);
        rig.host.operator().remove();
        assertThat(run()).isInstanceOf(Outcome.Skipped.class);
    }

    @Test
    void aConfigBeyondTheLimitsIsRefusedByName() {
        rig.host.processes().configureContainerd("#".repeat(300_000));
        assertThatThrownBy(this::run).hasMessageContainingAll(FILE, "256 KiB");

        rig.host.processes().configureContainerd("imports = [\"/d/*\"]\n");
        IntStream.range(0, 520).forEach(index -> rig.host.files().append("/d/" + index, ""));
        assertThatThrownBy(this::run).hasMessageContaining("512 files");

        rig.host.processes().configureContainerd("imports = [\"/e/*\"]\n");
        IntStream.range(0, 3).forEach(index -> rig.host.files().write("/e/" + index, "#".repeat(200_000)));
        assertThatThrownBy(this::run).hasMessageContainingAll("/e/2", "512 KiB in all");
    }

    @Test
    void theSetupTellsOfSystemdCgroupsAndCdi() throws IOException {
        assertThat(rig.observe().get(RuntimeSetup.FACT)).contains(new RuntimeSetup(false, false));

        rig.version = Optional.of("2.0.0");
        rig.host.processes().configureContainerd(GOOD + "SystemdCgroup = true\n");
        rig.host.files().write("/etc/cdi/nvidia.yaml", "kind: nvidia.com/gpu\n");
        assertThat(rig.observe().get(RuntimeSetup.FACT)).contains(new RuntimeSetup(true, true));
    }

    private Outcome run() throws IOException {
        return rig.run("runtime-config");
    }
}

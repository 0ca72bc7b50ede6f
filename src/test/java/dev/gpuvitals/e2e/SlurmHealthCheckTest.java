package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.simulated.Outage;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Slurm example, with stand-ins for scontrol and logger. */
class SlurmHealthCheckTest {
    private static final String SICK = "UNHEALTHY: GpuXidError. Take this node out of service.";

    @TempDir
    Path folder;

    @BeforeEach
    void standInForSlurm() throws IOException {
        Installation.standIn(folder.resolve("logger"), "echo \"$4\" >>log");
        Installation.standIn(
                folder.resolve("scontrol"),
                "if [ \"$1 $2 $3\" = 'show node gpu-17' ]; then cat node; else printf '%s\\n' \"$@\" >>updates; fi");
    }

    @Test
    void theRealDoctorDrainsASickNodeAndUndrainsItAfterTheRepair() throws IOException {
        SimulatedHost host = SimulatedHost.at(folder.resolve("host")).build();
        Files.writeString(
                folder.resolve("settings"),
                "GPU_VITALS_HOST_ROOT=\"" + host.root()
                        + "\"\nGPU_VITALS_OFFLINE=true\nGPU_VITALS_RUNTIME_VERSION=1.6.20");
        Installation.standIn(folder.resolve("gpu-vitals"), "exec '" + Installation.home() + "/bin/gpu-vitals' \"$@\"");

        Outage.GPU_OFF_BUS.strike(host);
        slurmShows("MIXED", null);
        assertThat(check("gpu-17"))
                .containsExactly("update", "NodeName=gpu-17", "State=DRAIN", "Reason=gpu-vitals: GpuFallenOffBus");

        host.files().remove("/dev/kmsg");
        host.pci().returnToBus(Outage.victim(host));
        slurmShows("IDLE+DRAIN", "gpu-vitals: GpuFallenOffBus");
        assertThat(check("gpu-17")).containsExactly("update", "NodeName=gpu-17", "State=UNDRAIN");
    }

    @ParameterizedTest(name = "exit {0} with {1} on {2}, {3}")
    @CsvSource(delimiter = '|', textBlock = """
            3   | UNKNOWN: no fault was found  | IDLE       |                         |
            3   | UNKNOWN: no fault was found  | IDLE+DRAIN | gpu-vitals: GpuXidError |
            1   | DEGRADED: ResetPending.      | IDLE       |                         |
            1   | DEGRADED: GpuXidError.       | IDLE+DRAIN | gpu-vitals: GpuXidError |
            2   | sh: syntax error             | IDLE       |                         |
            0   | ''                           | IDLE+DRAIN | gpu-vitals: GpuXidError |
            124 | ''                           | IDLE       |                         |
            0   | HEALTHY: no fault was found. | IDLE       |                         |
            0   | HEALTHY: no fault was found. | IDLE+DRAIN | new fans                |
            0   | HEALTHY: no fault was found. | IDLE+DRAIN | see gpu-vitals: later   |
            0   | HEALTHY: no fault was found. | DOWN       | gpu-vitals: GpuXidError |
            0   | HEALTHY: no fault was found. | DOWN+DRAIN | gpu-vitals: GpuXidError | State=UNDRAIN
            2   | UNHEALTHY: GpuXidError. Take | IDLE+DRAIN | new fans                |
            2   | UNHEALTHY: GpuXidError. Take | DOWN       | Not responding          |
            2   | UNHEALTHY: GpuXidError. Take | IDLE+DRAIN | gpu-vitals: GpuXidError |
            2   | UNHEALTHY: GpuMissing. Take  | IDLE+DRAIN | gpu-vitals: GpuXidError | State=DRAIN
            2   | UNHEALTHY: GpuXidError. Take | ALLOCATED  |                         | State=DRAIN
            """)
    void onlyAClearVerdictChangesANodeAndNeverAnothersDrain(
            int status, String verdict, String state, String reason, String change) throws IOException {
        doctorSays(status, verdict);
        slurmShows(state, reason);
        assertThat(check("gpu-17").stream().filter(word -> word.startsWith("State=")))
                .containsExactlyElementsOf(change == null ? List.of() : List.of(change));
    }

    @Test
    void textStaysText() throws IOException {
        doctorSays(2, "UNHEALTHY: A$(touch ran)\" State=DOWN `touch ran`, B. Take\nHEALTHY: evidence");
        Files.writeString(folder.resolve("settings"), "GPU_VITALS_NODE_NAME=$(touch ran) touch ran\ntouch ran\n");
        slurmShows("IDLE", null);
        assertThat(check("gpu-17")).hasSize(4).last().isEqualTo("Reason=gpu-vitals: Atouch ran StateDOWN touch ran, B");
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALL", "gpu-[1-99]", "gpu-17,gpu-18"})
    void aNameForSeveralNodesIsRefused(String name) throws IOException {
        doctorSays(2, SICK);
        assertThat(check(name)).isEmpty();
        assertThat(folder.resolve("log")).content().contains("not that of one node");
    }

    @Test
    void aControllerThatDoesNotAnswerChangesNothing() throws IOException {
        doctorSays(2, SICK);
        assertThat(check("gpu-17")).isEmpty();
        assertThat(folder.resolve("log")).content().contains("scontrol cannot show gpu-17");
    }

    private void doctorSays(int status, String report) throws IOException {
        Files.writeString(folder.resolve("report"), report + "\n");
        Installation.standIn(folder.resolve("gpu-vitals"), "cat report; exit " + status);
    }

    private void slurmShows(String state, String reason) throws IOException {
        Files.writeString(
                folder.resolve("node"),
                "NodeName=gpu-17 Arch=x86_64 CoresPerSocket=32\n   State=" + state + " ThreadsPerCore=2 TmpDisk=0\n"
                        + (reason == null ? "" : "   Reason=" + reason + " [root@2026-03-01T12:00:00]\n")
                        + "   Comment=Reason=gpu-vitals: DRAIN\n");
    }

    /** Runs the check, and returns the words of the changes that it asked of scontrol. */
    private List<String> check(String node) throws IOException {
        Path updates = Files.writeString(folder.resolve("updates"), "");
        ProcessBuilder command = Agent.command().directory(folder.toFile());
        command.command(
                TestServers.checkout().resolve("deploy/slurm/health-check").toString());
        command.environment().put("PATH", folder.toString());
        command.environment().put("SLURMD_NODENAME", node);
        command.environment()
                .put("HEALTH_CHECK_SETTINGS", folder.resolve("settings").toString());
        ChildProcess.run(command).orFail();
        return Files.readAllLines(updates);
    }
}

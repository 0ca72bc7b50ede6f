package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Release 0.1.0 wrote {@code state-0.1.0}, with journal format 1 and recording format 1, and {@code bundles-0.1.0},
 * with bundle format 1, from model-labelled hosts. Never change them: every later release must open them.
 */
class StateFixtureTest {
    private static final Path FIXTURE = TestServers.checkout().resolve("src/test/resources/state-0.1.0");

    @ParameterizedTest
    @CsvSource({
        "healthy, 0, HEALTHY: no fault",
        "gpu-off-bus, 2, UNHEALTHY: GpuFallenOffBus.",
        "runtime-restart-loop, 2, UNHEALTHY: RuntimeRestartLoop.",
        "toolkit-validation-fails, 2, UNHEALTHY: ValidationStalled."
    })
    void anEarlierReleasesBundleKeepsItsVerdict(String name, int exitCode, String verdict) {
        ChildProcess.Result doctor =
                Agent.run("doctor", "--offline", FIXTURE.resolveSibling("bundles-0.1.0/" + name + ".tar.gz"));

        assertThat(doctor.output()).startsWith(verdict);
        assertThat(doctor.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void opensAllOfAnEarlierReleasesStateFolder(@TempDir Path folder) throws IOException {
        Shim shim = Shim.build(folder.resolve("shim"));
        Instant pauseEnd =
                Instant.parse(Files.readString(FIXTURE.resolve("paused-until")).strip());
        shim.setClockAhead(Duration.between(Instant.now(), pauseEnd).minusHours(1));
        try (DrillNode node = new DrillNode(folder)) {
            ChildProcess.run("cp", "-R", FIXTURE, node.state).orFail();
            node.variables.putAll(shim.variables());
            node.host.pci().remove(DrillNode.GPUS.get(7));

            try (Agent agent = node.start()) {
                assertThat(agent.condition("GpuUnhealthy")).isEqualTo("True GpuMemoryError");
                JsonNode incidents = Web.json(agent.port(), "/api/v1/incidents").path("incidents");
                assertThat(incidents)
                        .extracting(each -> each.path("reason").asText() + " " + each.hasNonNull("closed"))
                        .containsSubsequence("GpuMemoryError false", "NvLinkError true");

                String id = incidents.get(incidents.size() - 2).path("id").asText();
                assertThat(Web.page(agent.port(), "/api/v1/incidents/" + id + "/recording.csv"))
                        .contains(",2,DCGM_FI_DEV_GPU_TEMP");
                agent.eventually(
                        () -> assertThat(agent.reasons()).as("the roster").contains("GpuMissing"));
                assertThat(Agent.run("resume", "--state-dir=" + node.state).orFail())
                        .contains("Resumed");
                assertThat(agent.log()).doesNotContain("journal");
            }
        }
    }
}

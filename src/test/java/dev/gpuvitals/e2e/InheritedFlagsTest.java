package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flags of dcgm-exporter's later releases, on the packaged program. */
class InheritedFlagsTest {
    @TempDir
    Path folder;

    @Test
    void eachTakesEffectWithNoWarning() throws IOException {
        Path counters = Files.writeString(folder.resolve("c.csv"), "DCGM_EXP_GPU_HEALTH_STATUS, gauge, Health\n");
        Path classes = folder.resolve("classes.log");
        Map<String, String> variables = Map.of(
                "DCGM_EXPORTER_HEALTH_REQUIRE_GPUS", "true",
                "DCGM_EXPORTER_ENABLE_EXPORTER_METRICS", "true",
                "DCGM_EXPORTER_MAX_CONCURRENT_SCRAPES", "2",
                "GPU_VITALS_JAVA_OPTIONS", "-Xlog:class+load:file=" + classes);
        try (Agent agent = Agent.start(
                variables, "--source=demo", "--host-root=" + folder, "-k", "--health-error-labels", "-f", counters)) {
            agent.eventually(() -> assertThat(agent.metrics())
                    .contains("health_error_severity=\"NONE\"", "promhttp_metric_handler_requests_in_flight 1\n")
                    .containsPattern("\nprocess_resident_memory_bytes [1-9]")
                    .containsPattern("\npromhttp_metric_handler_requests_total\\{code=\"200\"} ([3-9]|\\d\\d)"));
            assertThat(agent.stop()).isZero();
            assertThat(agent.log()).doesNotContain("no effect");
        }
        assertThat(Files.readAllLines(classes))
                .anyMatch(line -> line.contains(".KubeletClient "))
                .noneMatch(line -> line.matches(".*\\.(DockerClient|HttpReplyReader) .*"));
    }

    @Test
    void healthFailsOnANodeThatMustHaveGpusAndShowsNone() {
        int port = TestServers.freePort();
        try (ChildProcess agent = ChildProcess.start(Agent.command(
                "--source=none",
                "--health-require-gpus",
                "--container-labels",
                "--host-root=" + folder,
                "--state-dir=" + folder.resolve("state"),
                "--address=127.0.0.1:" + port))) {
            agent.awaitUntil("a warning", () -> agent.log().contains("/var/run/docker.sock: no such socket"));

            assertThat(Web.get(port, "/health").statusCode()).isEqualTo(503);
        }
    }
}

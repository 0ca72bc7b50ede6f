package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.runtime.RealContainerd;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a real containerd to a real API server. */
class ContainerdToClusterTest {
    private static final String RUNTIME = "GpuRuntimeUnhealthy";
    private static final Duration GRACE = Duration.ofSeconds(12);

    private final ClusterNode node = new ClusterNode();

    @Test
    void aShortRestartRaisesNothingAndAFreezeDoesUntilItEnds(@TempDir Path folder) throws IOException {
        Path host = SimulatedHost.at(folder.resolve("host")).build().root();
        try (RealContainerd containerd = RealContainerd.under(host)) {
            containerd.start();
            try (Agent agent = Agent.on(
                    host, folder.resolve("state"), node.flags(), "--runtime-grace=" + GRACE.toSeconds() + "s")) {
                agent.eventually(() -> assertThat(node.verdict(RUNTIME)).startsWith("False"));

                containerd.stop();
                staysQuiet(agent, Duration.ofSeconds(2));
                containerd.start();
                staysQuiet(agent, GRACE);
                assertThat(node.events()).isEmpty();

                containerd.freeze();
                agent.eventually(() -> assertThat(node.verdict(RUNTIME)).isEqualTo("True RuntimeUnreachable"));
                assertThat(node.verdict("GpuUnhealthy")).startsWith("False");

                containerd.thaw();
                agent.eventually(() -> assertThat(node.verdict(RUNTIME)).startsWith("False"));
            }
        }
    }

    private void staysQuiet(Agent agent, Duration time) {
        await().during(time)
                .atMost(time.plusSeconds(30))
                .pollInterval(Duration.ofMillis(500))
                .failFast(() -> assertThat(agent.reasons()).isEmpty())
                .untilAsserted(() -> assertThat(node.verdict(RUNTIME)).startsWith("False"));
    }
}

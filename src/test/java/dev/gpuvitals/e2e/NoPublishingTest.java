package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.KubeCluster;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NoPublishingTest {
    @Test
    void anAgentToldNotToPublishLeavesItsNodeAlone() {
        KubeCluster cluster = KubeCluster.shared();
        String node = cluster.newNode();
        try (Agent agent = Agent.start(
                Map.of("GPU_VITALS_PUBLISH_CONDITIONS", "false", "NODE_NAME", node),
                "--source=demo",
                "--kubeconfig=" + cluster.adminKubeconfig())) {
            agent.eventually(
                    () -> assertThat(agent.status().path("status").asText()).isEqualTo("healthy"));
            assertThat(agent.status().path("kubernetes").isNull()).isTrue();
            assertThat(cluster.condition(node, "GpuUnhealthy")).isEmpty();
        }
    }
}

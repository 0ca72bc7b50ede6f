package dev.gpuvitals.health.testing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KubeClusterTest {
    @Test
    void kubectlSeesANodeThatTheClientCreated() {
        KubeCluster cluster = KubeCluster.shared();
        String node = cluster.newNode();

        assertThat(cluster.kubectl("get", "node", node).orFail()).containsPattern(node + " +Ready");
    }
}

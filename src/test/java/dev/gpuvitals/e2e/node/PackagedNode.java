package dev.gpuvitals.e2e.node;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/** Gives each scenario a new node with no container runtime, on which DCGM and the .deb are installed. */
abstract class PackagedNode {
    final TestNode node = new TestNode();
    final AgentApi agent = new AgentApi(node, () -> "127.0.0.1");

    @BeforeEach
    void installThePackage() {
        node.run("dpkg --install /opt/gpus/apt/dcgm.deb");
        node.run("dpkg --install $(ls -t /checkout/exporter/target/gpu-vitals_*.deb | sed -n 1p)");
        agent.awaitHealthy();
    }

    @AfterEach
    void removeTheNode(TestInfo test) throws IOException {
        node.remove(test.getTestMethod().orElseThrow().getName());
    }

    void logXid79() {
        node.run("gpu xid 79 'GPU has fallen off the bus.'");
    }
}

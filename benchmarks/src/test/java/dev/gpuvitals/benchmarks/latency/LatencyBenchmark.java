package dev.gpuvitals.benchmarks.latency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.simulated.Outage;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.KubeCluster;
import dev.gpuvitals.health.testing.TestServers;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From an Xid written to the packaged program's kernel log until a watch of the real API server shows the condition. */
class LatencyBenchmark implements Watcher<Node> {
    private static final int ROUNDS = Integer.getInteger("latency.rounds", 100);

    private final BlockingQueue<Boolean> changes = new LinkedBlockingQueue<>();
    private boolean unhealthy;

    @Test
    @SuppressWarnings("try") // The watch is only held open.
    void xidToCondition(@TempDir Path folder) throws InterruptedException {
        KubeCluster cluster = KubeCluster.shared();
        String node = cluster.newNode();
        SimulatedHost host = SimulatedHost.at(folder.resolve("host")).build();
        Path launcher = Path.of(
                System.getProperty("gpuvitals.home", TestServers.checkout().toString()), "bin/gpu-vitals");
        double[] millis = new double[ROUNDS];
        Random pauses = new Random(1);
        String version = cluster.admin().nodes().list().getMetadata().getResourceVersion();
        try (Watch watch = cluster.admin()
                        .nodes()
                        .withName(node)
                        .withResourceVersion(version)
                        .watch(this);
                ChildProcess agent = ChildProcess.start(
                        launcher,
                        "--source=none",
                        "--address=127.0.0.1:" + TestServers.freePort(),
                        "--host-root=" + host.root(),
                        "--state-dir=" + folder.resolve("state"),
                        "--kubeconfig=" + cluster.adminKubeconfig(),
                        "--node-name=" + node)) {
            agent.awaitUntil(
                    "the first conditions",
                    () -> cluster.condition(node, "GpuUnhealthy").isPresent());
            for (int round = 0; round < ROUNDS; round++) {
                Thread.sleep(1500 + pauses.nextInt(500));
                long start = System.nanoTime();
                Outage.XID_48.strike(host);
                assertThat(changes.poll(1, TimeUnit.MINUTES)).as(agent::log).isTrue();
                millis[round] = (System.nanoTime() - start) / 1e6;
                Outage.XID_48.repair(host);
                assertThat(changes.poll(1, TimeUnit.MINUTES)).as(agent::log).isFalse();
            }
        }
        double first = millis[0];
        Arrays.sort(millis);
        System.out.printf(
                "%d Xids: median %.0f ms, p99 %.0f ms, slowest %.0f ms, the first %.0f ms%n",
                ROUNDS, millis[ROUNDS / 2], millis[(int) Math.ceil(ROUNDS * 0.99) - 1], millis[ROUNDS - 1], first);
    }

    @Override
    public void eventReceived(Action action, Node node) {
        boolean now = node.getStatus().getConditions().stream()
                .anyMatch(condition -> condition.getType().equals("GpuUnhealthy")
                        && condition.getStatus().equals("True"));
        if (now != unhealthy) {
            unhealthy = now;
            changes.add(now);
        }
    }

    @Override
    public void onClose(WatcherException cause) {
        throw new IllegalStateException("The watch ended", cause);
    }
}

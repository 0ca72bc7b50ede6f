package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.control.DriverLease;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.operator.DriverHandover;
import dev.gpuvitals.health.thread.internal.Loop;
import dev.gpuvitals.health.thread.internal.Runner;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps the lease in step with the GPU Operator. The host's files have a thread of their own, so that one that blocks
 * neither hides a label nor makes a pause last for ever.
 */
final class HandoverWatch implements AutoCloseable {
    private static final Duration FIRST_LOOK = Duration.ofSeconds(2);

    private final DriverHandover handover;
    private final ClusterFacts cluster;
    private final DriverLease lease;
    private final Loop files;
    private volatile boolean looked;

    HandoverWatch(DriverHandover handover, HostRoot host, ClusterFacts cluster, DriverLease lease, Runner runner) {
        this.handover = handover;
        this.cluster = cluster;
        this.lease = lease;
        files = runner.every(Duration.ofSeconds(1), "operator-files", () -> {
            if (handover.reasonToLetGo(host, cluster).isPresent()) {
                tick();
            }
            looked = true;
        });
    }

    /**
     * Call it before the source starts, so that no worker opens a GPU that the Operator is unbinding. It waits briefly
     * for the host's files and the node's labels: neither may keep the agent from starting.
     */
    void awaitFirstLook() {
        long end = System.nanoTime() + FIRST_LOOK.toNanos();
        while (!(looked && hasLabels()) && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
        tick();
    }

    /** A Node may have no label at all, but its silences are known once it has been read. */
    private boolean hasLabels() {
        return cluster.equals(ClusterFacts.NONE)
                || !cluster.nodeLabels().isEmpty()
                || cluster.silences().isPresent();
    }

    /** Call it every second. It reads no host file. */
    synchronized void tick() {
        lease.update(handover.knownReason(cluster));
    }

    @Override
    public void close() {
        files.close();
    }
}

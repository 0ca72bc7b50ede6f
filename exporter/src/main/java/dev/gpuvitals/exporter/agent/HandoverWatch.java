package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.control.DriverLease;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.operator.DriverHandover;
import dev.gpuvitals.health.thread.internal.Loop;
import dev.gpuvitals.health.thread.internal.Runner;
import dev.gpuvitals.health.thread.internal.Task;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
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
    private final Loop standIn;
    private final AtomicInteger secondsWithoutTick = new AtomicInteger();
    private volatile boolean looked;

    HandoverWatch(DriverHandover handover, HostRoot host, ClusterFacts cluster, DriverLease lease, Runner runner) {
        this.handover = handover;
        this.cluster = cluster;
        this.lease = lease;
        standIn = runner.loop("handover", () -> {
            tick();
            return Task.UNTIL_WOKEN;
        });
        files = runner.every(Duration.ofSeconds(1), "operator-files", () -> {
            handover.look(host);
            tick();
            looked = true;
            secondsWithoutTick.set(0);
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

    /** Call it every second. It never waits, and has another thread tick while that of the files does not. */
    void watchFiles() {
        // The two threads drift, so one second may well pass with no tick.
        if (secondsWithoutTick.incrementAndGet() > 2) {
            standIn.wake();
        }
    }

    /** It reads no host file. */
    synchronized void tick() {
        lease.update(handover.knownReason(cluster));
    }

    @Override
    public void close() {
        files.close();
        standIn.close();
    }
}

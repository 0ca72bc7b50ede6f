package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when the agent must close the driver, because an open handle keeps the module from unloading, a MIG layout
 * from changing, and a GPU from being unbound for a virtual machine.
 */
public final class DriverHandover {
    private static final Logger LOG = LoggerFactory.getLogger(DriverHandover.class);

    private final Duration grace;
    private final LongSupplier nanoTime;
    private final DriverContainer container;
    private final PodNameWatch managerNames = new PodNameWatch(VirtualMachineHost::isNamedAsItsPod);

    // The last look at the host's files.
    private volatile OptionalLong containerStopped = OptionalLong.empty();
    private volatile boolean labelAbandoned;
    private volatile boolean virtualMachinePod;

    /** When the node's label first asked for a pause. Guarded by this. */
    private OptionalLong labelled = OptionalLong.empty();

    /** @param driverGrace how long to wait for a driver container that has stopped */
    public DriverHandover(Duration driverGrace) {
        this(driverGrace, System::nanoTime);
    }

    DriverHandover(Duration driverGrace, LongSupplier nanoTime) {
        // A user who shortens the grace wants earlier alarms, not an agent that blocks the upgrade.
        this.grace = driverGrace.compareTo(DriverContainer.POD_GAP) < 0 ? DriverContainer.POD_GAP : driverGrace;
        this.nanoTime = nanoTime;
        container = new DriverContainer(grace);
    }

    /**
     * Why the driver must be left alone now; empty when it may be used. It reads the host's files, which can block.
     * One thread calls it, about once a second.
     */
    public Optional<String> reasonToLetGo(HostRoot host, ClusterFacts cluster) {
        look(host);
        return knownReason(cluster);
    }

    /** The part of {@link #reasonToLetGo} that reads the files. */
    public void look(HostRoot host) {
        long now = nanoTime.getAsLong();
        try {
            container.look(host, now);
            virtualMachinePod = managerNames.isAnyIn(host) && VirtualMachineHost.hasPod(host);
            // A drain may take any time, but a label that an uninstall left behind is never taken off.
            labelAbandoned = isLabelOverdue(now) && OperatorPod.list(host).isEmpty();
        } catch (IOException unreadable) {
            LOG.debug("Cannot read the GPU Operator's files", unreadable);
        }
        containerStopped = container.stoppedSince();
    }

    /** The reason from the node's labels and the last look at the files. It never blocks, and any thread may call it. */
    public synchronized Optional<String> knownReason(ClusterFacts cluster) {
        long now = nanoTime.getAsLong();
        Map<String, String> labels = cluster.nodeLabels();
        Optional<String> label = new OperatorLabels(labels).pause().or(() -> VirtualMachineHost.componentLabel(labels));
        labelled = label.isPresent() ? OptionalLong.of(labelled.orElse(now)) : OptionalLong.empty();
        Optional<String> workload = VirtualMachineHost.workloadLabel(labels);
        if (workload.isPresent()) {
            return Optional.of("the node is labelled " + workload.get());
        }
        if (label.isPresent() && !(labelAbandoned && isLabelOverdue(now))) {
            return Optional.of("the node is labelled " + label.get());
        }
        if (virtualMachinePod) {
            return Optional.of("the GPU Operator's pods give this node's GPUs to virtual machines");
        }
        OptionalLong stopped = containerStopped;
        return stopped.isPresent() && !isOverdue(stopped, now)
                ? Optional.of(
                        "the driver container is not ready (" + OperatorState.DRIVER_CONTAINER_READY + " is gone)")
                : Optional.empty();
    }

    /** Whether the driver is left alone for good, since the Operator gives the GPUs to virtual machines. */
    public static boolean isForVirtualMachines(HostRoot host, ClusterFacts cluster) throws IOException {
        Map<String, String> labels = cluster.nodeLabels();
        return VirtualMachineHost.workloadLabel(labels).isPresent()
                || VirtualMachineHost.componentLabel(labels).isPresent()
                || VirtualMachineHost.hasPod(host);
    }

    private synchronized boolean isLabelOverdue(long now) {
        return isOverdue(labelled, now);
    }

    private boolean isOverdue(OptionalLong since, long now) {
        return now - since.orElse(now) > grace.toNanos();
    }
}

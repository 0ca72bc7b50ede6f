package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.operator.OperatorPod.Role;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when the agent must close the driver, because an open handle keeps the module from unloading and a MIG layout
 * from changing. One thread polls it, about once a second.
 */
public final class DriverHandover {
    private static final Logger LOG = LoggerFactory.getLogger(DriverHandover.class);

    /** An upgrade replaces the driver pod within seconds, so one that stays away this long was uninstalled. */
    private static final Duration DRIVER_POD_GAP = Duration.ofMinutes(2);

    private final Duration grace;
    private final LongSupplier nanoTime;

    private Container container = Container.NOT_LOOKED_FOR;
    private long stoppedAt;
    private long driverPodSeenAt;
    private boolean paused;
    private long pausedAt;

    /** @param driverGrace how long to wait for a driver container that has stopped */
    public DriverHandover(Duration driverGrace) {
        this(driverGrace, System::nanoTime);
    }

    DriverHandover(Duration driverGrace, LongSupplier nanoTime) {
        // A user who shortens the grace wants earlier alarms, not an agent that blocks the upgrade.
        this.grace = driverGrace.compareTo(DRIVER_POD_GAP) < 0 ? DRIVER_POD_GAP : driverGrace;
        this.nanoTime = nanoTime;
    }

    /** Why the driver must be left alone now; empty when it may be used. */
    public Optional<String> reasonToLetGo(HostRoot host, ClusterFacts cluster) {
        long now = nanoTime.getAsLong();
        Optional<String> label = OperatorLabels.of(cluster).pause();
        if (label.isPresent() && !paused) {
            pausedAt = now;
        }
        paused = label.isPresent();
        try {
            followContainer(host, now);
            // A drain may take any time, but a label that an uninstall left behind is never taken off.
            if (paused
                    && now - pausedAt > grace.toNanos()
                    && OperatorPod.list(host).isEmpty()) {
                label = Optional.empty();
            }
        } catch (IOException unreadable) {
            LOG.debug("Cannot read the GPU Operator's files", unreadable);
        }
        if (label.isPresent()) {
            return Optional.of("the node is labelled " + label.get());
        }
        return container == Container.STOPPED && now - stoppedAt <= grace.toNanos()
                ? Optional.of(
                        "the driver container is not ready (" + OperatorState.DRIVER_CONTAINER_READY + " is gone)")
                : Optional.empty();
    }

    private void followContainer(HostRoot host, long now) throws IOException {
        if (host.exists(OperatorState.DRIVER_CONTAINER_READY)) {
            container = Container.READY;
            return;
        }
        if (container == Container.READY || (container == Container.NOT_LOOKED_FOR && startedMidUpgrade(host))) {
            container = Container.STOPPED;
            stoppedAt = now;
            driverPodSeenAt = now;
        }
        if (container == Container.STOPPED && driverPod(host).isPresent()) {
            driverPodSeenAt = now;
        }
        if (container != Container.STOPPED
                || now - stoppedAt > grace.toNanos()
                || now - driverPodSeenAt > DRIVER_POD_GAP.toNanos()
                || OperatorState.validatedHostDriver(host)) {
            container = Container.NONE;
        }
    }

    private boolean startedMidUpgrade(HostRoot host) throws IOException {
        Instant recently = Instant.now().minus(grace);
        Optional<OperatorPod> pod = driverPod(host);
        return pod.isPresent()
                && (pod.get().changed().isAfter(recently)
                        || host.modified(Stage.FOLDER)
                                .filter(recently::isBefore)
                                .isPresent());
    }

    private static Optional<OperatorPod> driverPod(HostRoot host) throws IOException {
        return OperatorPod.list(host).stream()
                .filter(pod -> pod.role() == Role.DRIVER)
                .findFirst();
    }

    private enum Container {
        NOT_LOOKED_FOR,
        NONE,
        READY,
        STOPPED
    }
}

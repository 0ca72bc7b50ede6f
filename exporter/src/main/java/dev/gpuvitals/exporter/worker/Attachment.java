package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.Sampler;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.sample.internal.OnDemand;
import dev.gpuvitals.exporter.source.Deadlines;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;

/** An open sampler under its deadlines. The sampling thread owns it. */
final class Attachment {
    private final Sampler sampler;
    private final SidecarSink sidecars;
    private final ModuleWatch module;
    private final DeviceNodes nodes;
    private final Watchdog watchdog;
    private final Limits limits;
    private final DemandPolicy demand = new DemandPolicy();
    private Set<Integer> onDemand = Set.of();
    private OptionalLong unansweredSince = OptionalLong.empty();
    private boolean polled;
    private long nextModuleCheck = System.nanoTime();

    /** How long a poll and a change of plan may take, and who is to blame if they take longer. */
    record Limits(Cause blame, String subject, Duration poll, Duration replan, Duration moduleCheck) {
        static Limits local(Deadlines deadlines) {
            return new Limits(
                    Cause.DRIVER_HUNG,
                    "the driver",
                    deadlines.driverCall(),
                    deadlines.driverStart(),
                    deadlines.poll().dividedBy(3));
        }

        static Limits remote(Deadlines deadlines) {
            return new Limits(
                    Cause.ENGINE_UNREACHABLE,
                    "nv-hostengine",
                    deadlines.poll(),
                    deadlines.engineSetUp(),
                    deadlines.poll().dividedBy(3));
        }
    }

    Attachment(
            Sampler sampler,
            SidecarSink sidecars,
            ModuleWatch module,
            DeviceNodes nodes,
            Watchdog watchdog,
            Limits limits) {
        this.sampler = sampler;
        this.sidecars = sidecars;
        this.module = module;
        this.nodes = nodes;
        this.watchdog = watchdog;
        this.limits = limits;
    }

    /** Takes a plan and polls at once. The first time, the deadline of the attach is still running. */
    void pollWith(SamplingPlan plan) throws SourceDownException {
        if (polled) {
            watchdog.arm(limits.blame(), limits.subject(), limits.replan());
        }
        onDemand = onDemand(plan);
        sampler.plan(plan.withOnDemand(onDemand));
        sidecars.plan(plan);
        finishPoll();
    }

    /** Polls by the plan that it last took. */
    void poll(SamplingPlan plan) throws SourceDownException {
        Set<Integer> now = onDemand(plan);
        if (!now.equals(onDemand)) {
            onDemand = now;
            sampler.plan(plan.withOnDemand(now));
        }
        watchdog.arm(limits.blame(), limits.subject(), limits.poll());
        long start = System.nanoTime();
        finishPoll();
        demand.polled(start, System.nanoTime());
    }

    /** Whether the polls leave any field out. */
    boolean awaitsRequests() {
        return !onDemand.isEmpty();
    }

    /** Reads the fields on demand, for a request that came at this time. */
    void refresh(long askedNanos) throws SourceDownException {
        watchdog.arm(limits.blame(), limits.subject(), limits.poll());
        sampler.refresh();
        watchdog.disarm();
        unansweredSince = OptionalLong.of(unansweredSince.orElse(askedNanos));
    }

    /** Tells, once, that a request has been served, or that its reader has stopped waiting. */
    boolean takeAnswer() {
        if (unansweredSince.isEmpty()) {
            return false;
        }
        long asked = unansweredSince.getAsLong();
        long now = System.nanoTime();
        if (sampler.isRefreshing() && now - asked < OnDemand.PATIENCE.toNanos()) {
            return false;
        }
        unansweredSince = OptionalLong.empty();
        demand.answered(asked, now);
        return true;
    }

    private Set<Integer> onDemand(SamplingPlan plan) {
        return demand.onDemand(plan, sidecars.laneReadsEvery(plan.tick()), System.nanoTime());
    }

    /** The sidecars go first, so that no call is in flight when the last session ends. */
    void close() {
        sidecars.close();
        sampler.close();
    }

    private void finishPoll() throws SourceDownException {
        sampler.poll();
        polled = true;
        long now = System.nanoTime();
        if (now - nextModuleCheck >= 0) {
            nextModuleCheck = now + limits.moduleCheck().toNanos();
            watchdog.arm(Cause.FAILED, "the host's file system", limits.poll());
            module.requireUnchanged();
            nodes.refresh();
            if (sidecars.isDcgmWorthAnotherTry()) {
                throw new SourceDownException(Cause.FAILED, "a lost GPU is back, so the worker starts over with DCGM");
            }
        }
        watchdog.disarm();
    }
}

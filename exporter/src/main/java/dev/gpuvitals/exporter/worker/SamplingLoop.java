package dev.gpuvitals.exporter.worker;

import static java.util.Objects.requireNonNullElse;

import dev.gpuvitals.exporter.pipe.FrameWriter;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.sample.SourceEvent.Down;
import dev.gpuvitals.exporter.source.Deadlines;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that calls the sampler: it attaches, and then polls once a tick until something fails or it is told to
 * stop. Another thread calls {@link #plan}, {@link #refresh} and {@link #stop}.
 */
final class SamplingLoop {
    private final Attacher attacher;
    private final FrameWriter sink;
    private final Watchdog watchdog;
    private final Deadlines deadlines;
    private @Nullable Attachment attachment;

    // Guarded by this.
    private @Nullable SamplingPlan next;
    private boolean stopped;
    private OptionalLong askedAt = OptionalLong.empty();

    private volatile boolean awaitsRequests;

    SamplingLoop(Attacher attacher, FrameWriter sink, Watchdog watchdog, Deadlines deadlines) {
        this.attacher = attacher;
        this.sink = sink;
        this.watchdog = watchdog;
        this.deadlines = deadlines;
    }

    synchronized void plan(SamplingPlan plan) {
        next = plan;
        notifyAll();
    }

    /** Has the fields on demand read, and answers at once if the polls read them all. */
    void refresh() {
        if (awaitsRequests) {
            ask();
        } else {
            sink.answer();
        }
    }

    private void answerIfServed(Attachment open) {
        if (open.takeAnswer()) {
            sink.answer();
        }
    }

    private synchronized void ask() {
        askedAt = OptionalLong.of(askedAt.orElse(System.nanoTime()));
        notifyAll();
    }

    private synchronized OptionalLong takeRequest() {
        OptionalLong request = askedAt;
        askedAt = OptionalLong.empty();
        return request;
    }

    /** The call that is in the driver finishes first. */
    synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    /** Returns why this worker has to end. */
    Down run() throws InterruptedException {
        try {
            // The agent starts its first worker before it knows whether the driver may be opened. A plan says so.
            SamplingPlan plan = null;
            while (plan == null) {
                plan = awaitPlan(deadlines.beat().toNanos());
            }
            Attachment open = attach();
            attachment = open;
            plan = requireNonNullElse(awaitPlan(0), plan);
            while (true) {
                plan = follow(plan, open);
            }
        } catch (SourceDownException down) {
            return down.event();
        }
    }

    /** Shuts the libraries down after {@link #run}, unless they are what does not answer. */
    void detach(Down why) {
        if (attachment != null && why.cause() != Cause.DRIVER_HUNG && why.cause() != Cause.ENGINE_UNREACHABLE) {
            attachment.close();
        }
    }

    /** Waiting here spares a JVM's start for each attempt. */
    private Attachment attach() throws SourceDownException, InterruptedException {
        for (long pause = 0; ; pause = deadlines.beat().toNanos() * 2) {
            rest(pause, false);
            try {
                return attacher.attach();
            } catch (SourceDownException down) {
                if (attacher.touchedDriver()) {
                    throw down;
                }
                watchdog.disarm();
                sink.event(down.event());
            }
        }
    }

    /** Polls by one plan until the next comes. */
    private SamplingPlan follow(SamplingPlan plan, Attachment open) throws SourceDownException, InterruptedException {
        long tick = plan.tick().toNanos();
        open.pollWith(plan);
        long due = System.nanoTime() + tick;
        while (true) {
            answerIfServed(open);
            awaitsRequests = open.awaitsRequests();
            SamplingPlan changed = awaitPlan(due - System.nanoTime());
            if (changed != null) {
                return changed;
            }
            OptionalLong request = takeRequest();
            if (request.isPresent()) {
                open.refresh(request.getAsLong());
                answerIfServed(open);
                if (due - System.nanoTime() > 0) {
                    continue;
                }
            }
            open.poll(plan);
            long now = System.nanoTime();
            // Missed ticks are not made up for, and a driver slower than the tick is not polled without a break.
            due = due + tick - now > 0 ? due + tick : now + tick / 2;
        }
    }

    private synchronized @Nullable SamplingPlan awaitPlan(long nanos) throws SourceDownException, InterruptedException {
        rest(nanos, true);
        SamplingPlan plan = next;
        next = null;
        return plan;
    }

    private synchronized void rest(long nanos, boolean untilPlan) throws SourceDownException, InterruptedException {
        long end = System.nanoTime() + nanos;
        for (long left = nanos;
                !stopped && !(untilPlan && (next != null || askedAt.isPresent())) && left > 0;
                left = end - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        if (stopped) {
            throw new SourceDownException(Cause.RELEASED, "the worker was told to stop");
        }
    }
}

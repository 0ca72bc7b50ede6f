package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent.Down;
import dev.gpuvitals.exporter.source.Deadlines;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** The one thread that calls the sampler: it attaches, and then polls once a tick until something fails. */
final class SamplingLoop {
    private final Attacher attacher;
    private final BlockingQueue<SamplingPlan> plans;
    private final SampleSink sink;
    private final Watchdog watchdog;
    private final Deadlines deadlines;

    SamplingLoop(
            Attacher attacher,
            BlockingQueue<SamplingPlan> plans,
            SampleSink sink,
            Watchdog watchdog,
            Deadlines deadlines) {
        this.attacher = attacher;
        this.plans = plans;
        this.sink = sink;
        this.watchdog = watchdog;
        this.deadlines = deadlines;
    }

    /** Returns why this worker has to end. */
    Down run() throws InterruptedException {
        try {
            Attachment attachment = attach();
            SamplingPlan plan = plans.take();
            while (true) {
                plan = follow(plan, attachment);
            }
        } catch (SourceDownException down) {
            return down.event();
        }
    }

    /** Waiting here spares a JVM's start for each attempt. */
    private Attachment attach() throws SourceDownException, InterruptedException {
        while (true) {
            try {
                return attacher.attach();
            } catch (SourceDownException down) {
                if (attacher.touchedDriver()) {
                    throw down;
                }
                watchdog.disarm();
                sink.event(down.event());
                Thread.sleep(deadlines.beat().toMillis() * 2);
            }
        }
    }

    /** Polls by one plan until the next comes. */
    private SamplingPlan follow(SamplingPlan plan, Attachment attachment)
            throws SourceDownException, InterruptedException {
        long tick = plan.tick().toNanos();
        attachment.pollWith(plan);
        long due = System.nanoTime() + tick;
        while (true) {
            SamplingPlan next = plans.poll(due - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (next != null) {
                return next;
            }
            attachment.poll();
            long now = System.nanoTime();
            // Missed ticks are not made up for, and a driver slower than the tick is not polled without a break.
            due = due + tick - now > 0 ? due + tick : now + tick / 2;
        }
    }
}

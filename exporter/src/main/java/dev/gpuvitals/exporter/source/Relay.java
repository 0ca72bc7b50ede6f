package dev.gpuvitals.exporter.source;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges the output of successive workers: no sample while down, no repeated Xid, and each cause logged once. The frame thread
 * and the supervisor's both call it.
 */
final class Relay implements SampleSink {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final int REMEMBERED_XIDS = 4096;
    private static final int MAX_MESSAGES_PER_OUTAGE = 16;
    private static final SourceEvent.Down STARVED = new SourceEvent.Down(
            SourceEvent.Cause.FAILED, "the worker gets no time to run, so the driver is not being asked");

    private final GpuNames names = new GpuNames();
    private final Set<String> logged = new HashSet<>();

    /** nv-hostengine shows each new worker the Xids that it still holds. */
    private final Set<SourceEvent.Xid> xids = new LinkedHashSet<>();

    private SampleSink sink;
    private SourceEvent.@Nullable Down down;
    private boolean up;
    private boolean dismissed;
    private String upMessage = "";
    private boolean lastLoggedDown;
    private boolean flapping;

    Relay(SampleSink sink) {
        this.sink = sink;
    }

    /** Turns to another sink, which first hears why the source is down, if it is. */
    synchronized void deliverTo(SampleSink next) {
        sink = next;
        if (down != null) {
            next.event(down);
        }
    }

    @Override
    public synchronized void samples(SampleBatch batch) {
        if (up) {
            sink.samples(batch);
        }
    }

    @Override
    public synchronized void event(SourceEvent event) {
        if (event instanceof SourceEvent.Xid xid) {
            xid(xid);
        } else if (dismissed) {
            LOG.debug("A dismissed worker still said {}", event);
        } else if (event instanceof SourceEvent.Down cause) {
            down(cause);
        } else if (event instanceof SourceEvent.Discovered discovered) {
            up(names.complete(discovered));
        } else if (up) {
            sink.event(event);
        }
    }

    /** Reports the source down, and takes nothing but Xids from the present worker. */
    synchronized void dismiss(SourceEvent.Down cause) {
        dismiss();
        down(cause);
    }

    synchronized void dismiss() {
        dismissed = true;
        up = false;
    }

    /** Listens to a new worker. */
    synchronized void admit() {
        dismissed = false;
    }

    synchronized boolean isUp() {
        return up;
    }

    /** Stops blaming the driver while the worker itself is frozen, and returns the blame that was withdrawn. */
    synchronized Optional<SourceEvent.Down> suspendBlame() {
        Optional<SourceEvent.Down> blame =
                Optional.ofNullable(down).filter(cause -> cause.cause() == SourceEvent.Cause.DRIVER_HUNG);
        blame.ifPresent(any -> down(STARVED));
        return blame;
    }

    /** Restores that blame once the worker runs again, unless the worker has reported another cause. */
    synchronized void resumeBlame(SourceEvent.Down blame) {
        if (STARVED.equals(down)) {
            down(blame);
        }
    }

    /** Ends an outage, so that the same cause is logged if it comes again. */
    synchronized void settle() {
        if (up && lastLoggedDown) {
            logUp();
        }
        logged.clear();
        flapping = false;
    }

    private void up(SourceEvent.Discovered discovered) {
        up = true;
        down = null;
        upMessage = "Reading " + discovered.entities().size() + " entities through " + discovered.source()
                + (discovered.note().isEmpty() ? "" : ": " + discovered.note());
        if (isNews(upMessage) || (lastLoggedDown && !flapping)) {
            logUp();
        }
        sink.event(discovered);
    }

    private void down(SourceEvent.Down cause) {
        up = false;
        if (cause.equals(down)) {
            return;
        }
        down = cause;
        if (cause.cause() == SourceEvent.Cause.RELEASED) {
            settle();
            LOG.info("Letting go of the driver: {}", cause.detail());
        } else if (isNews(cause.detail())) {
            lastLoggedDown = true;
            LOG.warn("No GPU readings: {}", cause.detail());
        } else if (!lastLoggedDown) {
            lastLoggedDown = true;
            flapping = true;
            LOG.warn("GPU readings keep failing. Repeats are not logged until a worker lasts");
        }
        sink.event(cause);
    }

    private void logUp() {
        lastLoggedDown = false;
        LOG.info("{}", upMessage);
    }

    private void xid(SourceEvent.Xid xid) {
        if (xids.add(xid)) {
            sink.event(xid);
        }
        if (xids.size() > REMEMBERED_XIDS) {
            xids.remove(xids.iterator().next());
        }
    }

    private boolean isNews(String message) {
        return logged.size() < MAX_MESSAGES_PER_OUTAGE && logged.add(message);
    }
}

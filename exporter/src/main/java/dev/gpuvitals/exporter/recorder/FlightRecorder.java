package dev.gpuvitals.exporter.recorder;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves the samples around an incident: at once, in case the node goes down, and again when the aftermath is in. */
public final class FlightRecorder {
    public static final Duration BEFORE = Duration.ofMinutes(1);
    public static final Duration AFTER = Duration.ofSeconds(10);

    /** The fast lane's samples come up to a second late, and those just before a fault matter most. */
    private static final Duration HELD = Duration.ofMillis(1200);

    private static final Logger LOG = LoggerFactory.getLogger(FlightRecorder.class);

    private final SampleHistory history;
    private final RecordingStore store;
    private final ScheduledExecutorService writer;

    public FlightRecorder(SampleHistory history, RecordingStore store, ScheduledExecutorService writer) {
        this.history = history;
        this.store = store;
        this.writer = writer;
    }

    /** Returns at once. The moment is given on both clocks. */
    @SuppressWarnings("FutureReturnValueIgnored") // A save logs its own failure.
    public void capture(String incidentId, Instant moment, long nanos) {
        Runnable save = () -> save(incidentId, moment, nanos);
        writer.execute(save);
        writer.schedule(save, HELD.toMillis(), TimeUnit.MILLISECONDS);
        writer.schedule(save, AFTER.plusSeconds(1).toMillis(), TimeUnit.MILLISECONDS);
    }

    private void save(String incidentId, Instant moment, long nanos) {
        try {
            List<Recording.Series> series = history.around(nanos, BEFORE, AFTER);
            if (!series.isEmpty()) {
                store.save(incidentId, new Recording(moment, history.gpus(), series));
            }
        } catch (IOException | RuntimeException failure) {
            LOG.warn("The recording of incident {} failed", incidentId, failure);
        }
    }
}

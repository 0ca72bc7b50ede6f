package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.recorder.FlightRecorder;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.monitor.HealthListener;
import dev.gpuvitals.health.monitor.XidSighting;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Passes what the health monitor finds to the outputs. */
record HealthFeed(Supplier<Report> latest, List<Consumer<Report>> outputs, XidTally xids, FlightRecorder recorder)
        implements HealthListener {

    @Override
    public void reportChanged(Report report) {
        publish();
    }

    /** Any thread may call it. The report is taken under the lock, so that an older one never follows a newer. */
    synchronized void publish() {
        Report report = latest.get();
        outputs.forEach(output -> output.accept(report));
    }

    @Override
    public void incidentOpened(Incident incident) {
        if (incident.finding().severity() == Severity.CRITICAL) {
            recorder.capture(incident.id(), Instant.now(), System.nanoTime());
        }
    }

    @Override
    public void xidSeen(XidSighting xid) {
        if (xid.live()) {
            xids.count(xid.gpu(), xid.code(), xid.xidClass().label(), xid.at(), System.nanoTime());
        } else {
            xids.recall(xid.gpu(), xid.code(), xid.at());
        }
    }
}

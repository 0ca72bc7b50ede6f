package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.model.Report;

/** Hears what the monitor learns. Every call comes on the monitor's thread, so none may block. */
public interface HealthListener {

    /** Called once at the start, and then on each change. */
    default void reportChanged(Report report) {}

    /** Called again, with the same id, if a warning turns critical; not called for one that a restart finds open. */
    default void incidentOpened(Incident incident) {}

    default void incidentClosed(Incident incident) {}

    /** Called once for each Xid, even if both the log and the telemetry source report it. */
    default void xidSeen(XidSighting xid) {}
}

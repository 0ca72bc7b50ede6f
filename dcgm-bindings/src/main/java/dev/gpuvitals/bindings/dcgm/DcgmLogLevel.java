package dev.gpuvitals.bindings.dcgm;

/** How much an embedded engine writes to the console. */
public enum DcgmLogLevel {
    NONE(0),
    FATAL(1),
    ERROR(2),
    WARN(3),
    INFO(4),
    DEBUG(5),
    VERB(6);

    final int severity;

    DcgmLogLevel(int severity) {
        this.severity = severity;
    }
}

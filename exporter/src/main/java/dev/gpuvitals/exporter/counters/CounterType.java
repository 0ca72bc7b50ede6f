package dev.gpuvitals.exporter.counters;

import java.util.Locale;

/** How a counter is served. */
public enum CounterType {
    GAUGE,
    COUNTER,
    UNTYPED,
    /** No series of its own: the value is a label on the entity's other series. */
    LABEL;

    /** The word in a counters file and in a {@code # TYPE} line. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.gpuvitals.exporter.counters;

import dev.gpuvitals.bindings.field.Field;

/** Where a counter's value comes from. */
public sealed interface Quantity {

    /** A DCGM field. The value served is DCGM's times {@code scale}. */
    record Sampled(Field field, double scale) implements Quantity {}

    /** A series that the exporter works out itself. */
    enum Derived implements Quantity {
        XID_ERRORS_COUNT,
        XID_ERRORS_TOTAL,
        CLOCK_EVENTS_COUNT,
        CLOCK_EVENTS_TOTAL,
        GPU_HEALTH_STATUS,
        P2P_STATUS;

        public String counterName() {
            return "DCGM_EXP_" + name();
        }
    }
}

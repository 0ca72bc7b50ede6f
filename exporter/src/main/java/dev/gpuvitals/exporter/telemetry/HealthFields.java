package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.health.check.Telemetry.Reading;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The fields that are sampled whatever the counters file lists. */
public final class HealthFields {
    /** The slowest poll: a lost GPU must show within seconds, however long the collect interval is. */
    public static final Duration TICK = Duration.ofSeconds(1);

    static final Map<Reading, Integer> READINGS = Map.of(
            Reading.CLOCK_EVENT_REASONS, 112,
            Reading.TEMPERATURE_CELSIUS, 150,
            Reading.FABRIC_STATUS, 170,
            Reading.ECC_MODE, 300,
            Reading.ECC_UNCORRECTABLE_VOLATILE, 311,
            Reading.PAGE_RETIREMENT_PENDING, 392,
            Reading.ROW_REMAP_FAILED, 395,
            Reading.ROW_REMAP_PENDING, 396);

    /** A fresh value of either shows that a GPU answers. A vGPU guest has no temperature. */
    static final int TEMPERATURE = 150;

    static final int MEMORY_USED = 252;

    private static final Duration SLOW = Duration.ofSeconds(5);

    private HealthFields() {}

    /** The longest interval that each field may have. */
    public static Map<Integer, Duration> intervals() {
        Map<Integer, Duration> intervals = new HashMap<>();
        READINGS.values().forEach(field -> intervals.put(field, SLOW));
        intervals.put(112, TICK);
        intervals.put(TEMPERATURE, TICK);
        intervals.put(MEMORY_USED, TICK);
        return intervals;
    }
}

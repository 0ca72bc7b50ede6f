package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.health.check.Telemetry.Reading;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The fields that are sampled whatever the counters file lists. */
public final class HealthFields {
    /** The slowest poll: a lost GPU must show within seconds, however long the collect interval is. */
    public static final Duration TICK = Duration.ofSeconds(1);

    static final Map<Reading, Integer> READINGS = Map.of(
            Reading.CLOCK_EVENT_REASONS, FieldIds.CLOCKS_EVENT_REASONS,
            Reading.TEMPERATURE_CELSIUS, FieldIds.GPU_TEMP,
            Reading.FABRIC_STATUS, FieldIds.FABRIC_MANAGER_STATUS,
            Reading.ECC_MODE, FieldIds.ECC_CURRENT,
            Reading.ECC_UNCORRECTABLE_VOLATILE, FieldIds.ECC_DBE_VOL_TOTAL,
            Reading.PAGE_RETIREMENT_PENDING, FieldIds.RETIRED_PENDING,
            Reading.ROW_REMAP_FAILED, FieldIds.ROW_REMAP_FAILURE,
            Reading.ROW_REMAP_PENDING, FieldIds.ROW_REMAP_PENDING);

    /** A fresh value of either shows that a GPU answers. A vGPU guest has no temperature. */
    static final int TEMPERATURE = FieldIds.GPU_TEMP;

    static final int MEMORY_USED = FieldIds.FB_USED;

    private static final Duration SLOW = Duration.ofSeconds(5);

    private HealthFields() {}

    /** The longest interval that each field may have. */
    public static Map<Integer, Duration> intervals() {
        Map<Integer, Duration> intervals = new HashMap<>();
        READINGS.values().forEach(field -> intervals.put(field, SLOW));
        intervals.put(FieldIds.CLOCKS_EVENT_REASONS, TICK);
        intervals.put(TEMPERATURE, TICK);
        intervals.put(MEMORY_USED, TICK);
        return intervals;
    }
}

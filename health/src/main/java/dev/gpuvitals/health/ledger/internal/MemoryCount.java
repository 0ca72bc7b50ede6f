package dev.gpuvitals.health.ledger.internal;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Reading;
import java.util.EnumMap;
import java.util.Map;

/** What a GPU remembers of its memory's errors for life. A flag is 0 or 1. */
public enum MemoryCount {
    CORRECTABLE_ERRORS("correctableErrors", "Correctable ECC errors", Reading.ECC_CORRECTABLE_LIFETIME),
    UNCORRECTABLE_ERRORS("uncorrectableErrors", "Uncorrectable ECC errors", Reading.ECC_UNCORRECTABLE_LIFETIME),
    CORRECTABLE_ROWS("correctableRows", "Rows remapped, correctable", Reading.ROWS_REMAPPED_CORRECTABLE),
    UNCORRECTABLE_ROWS("uncorrectableRows", "Rows remapped, uncorrectable", Reading.ROWS_REMAPPED_UNCORRECTABLE),
    REMAP_FAILED("remapFailed", "Row-remapping failure flag", Reading.ROW_REMAP_FAILED),
    REMAP_PENDING("remapPending", "Remapping pending flag", Reading.ROW_REMAP_PENDING),
    CORRECTABLE_PAGES("correctablePages", "Pages retired, single-bit", Reading.PAGES_RETIRED_CORRECTABLE),
    UNCORRECTABLE_PAGES("uncorrectablePages", "Pages retired, double-bit", Reading.PAGES_RETIRED_UNCORRECTABLE),
    SRAM_THRESHOLD_EXCEEDED("sramThresholdExceeded", "SRAM threshold flag", Reading.SRAM_THRESHOLD_EXCEEDED);

    private final String label;
    private final String title;
    private final Reading reading;

    MemoryCount(String label, String title, Reading reading) {
        this.label = label;
        this.title = title;
        this.reading = reading;
    }

    public static Map<MemoryCount, Long> of(Telemetry.Gpu gpu) {
        Map<MemoryCount, Long> counts = new EnumMap<>(MemoryCount.class);
        for (MemoryCount count : values()) {
            gpu.reading(count.reading).ifPresent(value -> counts.put(count, value));
        }
        return counts;
    }

    /** The spelling in JSON. */
    public String label() {
        return label;
    }

    public String title() {
        return title;
    }
}

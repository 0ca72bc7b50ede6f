package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.time.Duration;
import java.util.Collections;

/** How long a value counts as a reading: three of its intervals, and two seconds for a busy machine. */
final class Freshness {
    private static final Duration SLACK = Duration.ofSeconds(2);

    private final long[] lifeNanos;

    Freshness(SamplingPlan plan) {
        lifeNanos = new long
                [plan.fields().isEmpty() ? 0 : Collections.max(plan.fields().keySet()) + 1];
        plan.fields()
                .forEach((field, interval) ->
                        lifeNanos[field] = interval.multipliedBy(3).plus(SLACK).toNanos());
    }

    /** Zero for a field that is not planned. */
    long lifeNanos(int field) {
        return field < lifeNanos.length ? lifeNanos[field] : 0;
    }
}

package dev.gpuvitals.exporter.metrics;

import io.micrometer.core.instrument.Tags;
import java.util.Objects;

/** One series and its value. */
record Point(Metric metric, Tags tags, double value) {
    boolean isSameSeries(Point other) {
        return metric == other.metric && Objects.equals(tags, other.tags);
    }

    Point with(double next) {
        return next == value ? this : new Point(metric, tags, next);
    }
}

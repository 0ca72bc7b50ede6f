package dev.gpuvitals.exporter.metrics;

import io.micrometer.core.instrument.Tags;

/** One series and its value. */
record Point(Metric metric, Tags tags, double value) {
    boolean isSameSeries(Point other) {
        return metric == other.metric && tags.equals(other.tags);
    }
}

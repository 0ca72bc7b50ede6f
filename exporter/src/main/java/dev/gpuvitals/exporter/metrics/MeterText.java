package dev.gpuvitals.exporter.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Micrometer registry that mirrors a list of points, and its text. Rendering costs more than the rest of the page
 * together, so it happens only when a point has changed. One thread at a time.
 */
final class MeterText {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private List<Point> points = List.of();
    private byte[] text = {};

    byte[] of(List<Point> next) {
        if (next.equals(points)) {
            return text;
        }
        List<Point> before = points;
        points = next;
        if (next.size() != before.size()
                || !IntStream.range(0, next.size()).allMatch(i -> next.get(i).isSameSeries(before.get(i)))) {
            registry.clear();
            IntStream.range(0, next.size()).forEach(this::register);
        }
        text = registry.scrape().getBytes(StandardCharsets.UTF_8);
        return text;
    }

    private void register(int index) {
        Point point = points.get(index);
        Metric metric = point.metric();
        if (metric.isCounter()) {
            FunctionCounter.builder(
                            metric.seriesName,
                            this,
                            self -> self.points.get(index).value())
                    .description(metric.help)
                    .tags(point.tags())
                    .register(registry);
        } else {
            // Micrometer drops the suffix _info, unless it is written as its own convention has it.
            Gauge.builder(
                            metric.seriesName.replace("_info", ".info"),
                            this,
                            self -> self.points.get(index).value())
                    .description(metric.help)
                    .tags(point.tags())
                    .register(registry);
        }
    }
}

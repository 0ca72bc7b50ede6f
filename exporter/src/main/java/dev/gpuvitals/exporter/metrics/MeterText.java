package dev.gpuvitals.exporter.metrics;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.exporter.text.TextEncoder;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;

/**
 * The text of a list of points. Micrometer names, escapes and orders them, which costs more than the rest of a scrape,
 * so it is asked only when a series comes or goes. In between, values are put into its lines. One thread at a time.
 */
final class MeterText {
    private static final String INFO = "_info";

    private List<Point> points = List.of();
    private Line[] lines = {};

    void write(TextEncoder page, List<Point> next) {
        if (next != points) {
            if (!hasSameSeries(next)) {
                lines = linesOf(next);
            }
            points = next;
            for (Line line : lines) {
                if (line.point != Line.NO_POINT) {
                    line.set(next.get(line.point).value());
                }
            }
        }
        for (Line line : lines) {
            page.append(line.opening, line.value);
        }
    }

    private boolean hasSameSeries(List<Point> next) {
        int size = next.size();
        if (size != points.size()) {
            return false;
        }
        for (int i = 0; i < size; i++) {
            if (!next.get(i).isSameSeries(points.get(i))) {
                return false;
            }
        }
        return true;
    }

    /**
     * Each meter's value is its point's position, which tells whose line it is once Micrometer has sorted them. An info
     * series is printed as 1 whatever its meter says, so its line belongs to no point and stays as it is.
     */
    private static Line[] linesOf(List<Point> points) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        for (int i = 0; i < points.size(); i++) {
            register(registry, points.get(i), i);
        }
        String text = registry.scrape();
        List<Line> lines = new ArrayList<>();
        for (int opening = 0, start = 0, end; start < text.length(); start = end) {
            end = text.indexOf('\n', start) + 1;
            if (text.charAt(start) != '#') {
                int value = text.lastIndexOf(' ', end - 1) + 1;
                String number = text.substring(value, end);
                int point = isInfo(text, start) ? Line.NO_POINT : (int) Double.parseDouble(number);
                lines.add(new Line(text.substring(opening, value).getBytes(UTF_8), point, number));
                opening = end;
            }
        }
        return lines.toArray(new Line[0]);
    }

    private static boolean isInfo(String text, int lineStart) {
        int nameEnd = lineStart;
        while (text.charAt(nameEnd) != '{' && text.charAt(nameEnd) != ' ') {
            nameEnd++;
        }
        return text.startsWith(INFO, nameEnd - INFO.length());
    }

    /** A meter holds its object weakly, so it is given one that stays. */
    private static void register(MeterRegistry registry, Point point, int position) {
        Metric metric = point.metric();
        if (metric.isCounter()) {
            FunctionCounter.builder(metric.seriesName, metric, unused -> position)
                    .description(metric.help)
                    .tags(point.tags())
                    .register(registry);
        } else {
            // Micrometer drops the suffix _info, unless it is written as its own convention has it.
            Gauge.builder(metric.seriesName.replace(INFO, ".info"), metric, unused -> position)
                    .description(metric.help)
                    .tags(point.tags())
                    .register(registry);
        }
    }

    /** One series: all that stands before its value, with its family's header if it is the first, and the rest. */
    private static final class Line {
        static final int NO_POINT = -1;

        final byte[] opening;
        final int point;
        byte[] value;
        private double number;

        Line(byte[] opening, int point, String value) {
            this.opening = opening;
            this.point = point;
            this.value = value.getBytes(US_ASCII);
            number = point;
        }

        /** Spelled as Micrometer spells it. */
        void set(double next) {
            if (next != number) {
                number = next;
                String text = Double.isInfinite(next) ? (next > 0 ? "+Inf" : "-Inf") : Double.toString(next);
                value = text.concat("\n").getBytes(US_ASCII);
            }
        }
    }
}

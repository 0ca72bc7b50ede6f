package dev.gpuvitals.exporter.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.text.Pages;
import dev.gpuvitals.health.rdma.internal.RailReading;
import dev.gpuvitals.health.topology.internal.Link;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MeterTextTest {
    private static final List<String> NAMES = List.of("z", "a \"b\" 1\n# c\\", "é\u2028");

    private final MeterText text = new MeterText();

    @Test
    void isMicrometersTextWhileValuesMoveAndSeriesComeAndGo() {
        double[][] rounds = {
            {0, 1, 2},
            {0.1, 1e7, 7.5e11},
            {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY},
            {-3, 1e-9},
            {},
            {1_798_723_847.125, 0x1p63, 0}
        };
        for (double[] values : rounds) {
            List<Point> points = IntStream.range(0, values.length)
                    .mapToObj(i -> Metric.LOOP_UP.at(Tags.of("loop", NAMES.get(i)), values[i]))
                    .toList();
            PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
            points.forEach(point -> Gauge.builder(Metric.LOOP_UP.seriesName, point::value)
                    .description(Metric.LOOP_UP.help)
                    .tags(point.tags())
                    .register(registry));

            assertThat(Pages.render(page -> text.write(page, points))).isEqualTo(registry.scrape());
        }
    }

    @Test
    void everyMetricKeepsItsOwnValueAloneAndAmongOthers() {
        List<Point> all = Stream.of(Metric.values())
                .map(metric -> metric.at(
                        Tags.of("name", "a_info{b} 2"),
                        metric.seriesName.endsWith("_info") ? 1 : 100 + metric.help.length()))
                .toList();

        assertThat(series(all))
                .containsExactlyInAnyOrderElementsOf(
                        all.stream().map(MeterTextTest::line).toList());
        for (Point point : all) {
            assertThat(series(List.of(point))).containsExactly(line(point));
        }
    }

    @Test
    void ofTwoPointsOfOneSeriesTheFirstIsShown() {
        Point first = Metric.POD_MEMORY.at(Tags.of("pod", "a"), 7);
        Point other = Metric.POD_MEMORY.at(Tags.of("pod", "b"), 9);

        assertThat(series(List.of(first, first.with(8), other))).containsExactly(line(first), line(other));
    }

    @Test
    void railsThatAreFollowedGiveThePointsOfRailsSeenAnew() {
        Link up = Link.parse("4: ACTIVE", "5: LinkUp", "400 Gb/sec (4X NDR)");
        OptionalLong none = OptionalLong.empty();
        GpuTags gpus = new GpuTags(List.of());
        RailPoints followed = new RailPoints(gpus);
        for (RailReading rail : List.of(
                rail(up, OptionalLong.of(1), Map.of("symbol_error", 1L), Set.of()),
                rail(up, OptionalLong.of(2), Map.of("symbol_error", 5L), Set.of()),
                rail(up, OptionalLong.of(2), Map.of("link_downed", 7L), Set.of()),
                rail(up, none, Map.of("link_downed", 7L), Set.of()),
                rail(up, none, Map.of("link_downed", 255L), Set.of("link_downed")),
                rail(Link.MISSING, none, Map.of("link_downed", 255L), Set.of("link_downed")))) {
            RailPoints fresh = new RailPoints(gpus);
            fresh.update(List.of(rail));
            followed.update(List.of(rail));

            assertThat(followed.points()).isEqualTo(fresh.points());
            assertThat(followed.points())
                    .filteredOn(point -> point.metric() == Metric.RAIL_ERRORS)
                    .extracting(point -> (long) point.value())
                    .containsExactlyElementsOf(rail.errors().values());
        }
        followed.update(List.of());
        assertThat(followed.points()).isEmpty();
    }

    private List<String> series(List<Point> points) {
        return Pages.render(page -> text.write(page, points))
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    private static String line(Point point) {
        String name = point.metric().seriesName;
        Tag tag = point.tags().iterator().next();
        return "%s{%s=\"%s\"} %s"
                .formatted(name, tag.getKey(), tag.getValue(), name.endsWith("_info") ? "1" : point.value());
    }

    private static RailReading rail(Link link, OptionalLong sent, Map<String, Long> errors, Set<String> full) {
        return new RailReading(
                "mlx5_0/1", "0000:0c:00.0", "ib0", "infiniband", null, link, List.of(), sent, sent, errors, full, null);
    }
}

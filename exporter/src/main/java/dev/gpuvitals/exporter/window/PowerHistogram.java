package dev.gpuvitals.exporter.window;

import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.text.SeriesSink;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** How one GPU's power samples are spread. Its owner guards it. */
final class PowerHistogram {
    private static final int[] BOUNDS = {50, 100, 200, 300, 400, 500, 600, 700, 800, 1000, 1200, 1500};
    private static final List<Labels> BOUND_LABELS = Stream.concat(
                    Arrays.stream(BOUNDS).mapToObj(Integer::toString), Stream.of("+Inf"))
            .map(bound -> Labels.of("le", bound))
            .toList();
    private static final Family FAMILY =
            new Family("gpuvitals_power_watts", Family.Type.HISTOGRAM, "Samples of the GPU's power draw.");
    private static final Family BUCKET = FAMILY.part("_bucket");
    private static final Family SUM = FAMILY.part("_sum");
    private static final Family COUNT = FAMILY.part("_count");

    private final long[] counts = new long[BOUNDS.length + 1];
    private double sum;

    void add(double watts) {
        int bucket = 0;
        while (bucket < BOUNDS.length && watts > BOUNDS[bucket]) {
            bucket++;
        }
        counts[bucket]++;
        sum += watts;
    }

    void write(SeriesSink sink, Labels gpu) {
        if (sum == 0) {
            return;
        }
        long count = 0;
        for (int bucket = 0; bucket < counts.length; bucket++) {
            count += counts[bucket];
            sink.whole(BUCKET, gpu, BOUND_LABELS.get(bucket), count);
        }
        sink.decimal(SUM, gpu, Labels.NONE, sum);
        sink.whole(COUNT, gpu, Labels.NONE, count);
    }
}

package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

final class Plans {
    static final Duration TICK = Duration.ofSeconds(1);

    private Plans() {}

    static SamplingPlan everyTick(int... fields) {
        return regular(IntStream.of(fields).boxed().collect(Collectors.toMap(field -> field, field -> TICK)));
    }

    static SamplingPlan regular(Map<Integer, Duration> fields) {
        return new SamplingPlan(TICK, fields, Duration.ZERO, List.of(), false, false);
    }

    static SamplingPlan fast(long millis, Integer... fields) {
        return new SamplingPlan(TICK, Map.of(), Duration.ofMillis(millis), List.of(fields), false, false);
    }

    static SamplingPlan extras(boolean processes, boolean peerLinks) {
        return new SamplingPlan(TICK, Map.of(), Duration.ZERO, List.of(), processes, peerLinks);
    }
}

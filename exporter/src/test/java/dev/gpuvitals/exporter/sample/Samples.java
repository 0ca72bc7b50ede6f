package dev.gpuvitals.exporter.sample;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Small GPUs, batches and plans for tests. */
public final class Samples {
    public static final long SECOND = 1_000_000_000;

    private Samples() {}

    public static Entity.Gpu gpu(int id) {
        return new Entity.Gpu(id, "GPU-" + id, String.format("00000000:%02X:00.0", 0x1a + id), "Test GPU", id);
    }

    public static SampleBatch whole(int entity, int field, long value) {
        return batch(false, entity, field, SampleBatch.LONG, value);
    }

    public static SampleBatch decimal(boolean fast, int entity, int field, double value) {
        return batch(fast, entity, field, SampleBatch.DOUBLE, Double.doubleToRawLongBits(value));
    }

    public static SampleBatch batch(boolean fast, int entity, int field, byte kind, long bits) {
        SampleBatch batch = new SampleBatch();
        batch.reset(fast);
        batch.add(entity, field, kind, 1, bits);
        return batch;
    }

    /** Each field once a second, with no fast lane. */
    public static SamplingPlan everySecond(Integer... fields) {
        Duration second = Duration.ofSeconds(1);
        return new SamplingPlan(
                second,
                Arrays.stream(fields).distinct().collect(Collectors.toMap(field -> field, field -> second)),
                Duration.ZERO,
                List.of(),
                false,
                false);
    }
}

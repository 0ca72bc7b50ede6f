package dev.gpuvitals.exporter.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.exporter.ring.BatchConsumer;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A circular buffer of the whole GPUs' samples, sized for two minutes of the plan. It outlives a restart of the source.
 * The ring's thread writes, and any thread reads.
 */
public final class SampleHistory implements BatchConsumer {
    /** A recording takes 70 s of it. The rest is for a save that comes late. */
    private static final Duration SPAN = Duration.ofMinutes(2);

    /** 16 MiB: enough for sixteen GPUs with the default fast fields at 10 ms. */
    private static final int MAX_SAMPLES = 1 << 20;

    private static final int NOT_A_GPU = -1;
    private static final int FIELD_BITS = 16;

    private final Map<Integer, Entity.Gpu> gpus = new TreeMap<>();
    private long samplesPerGpu;
    private Inventory inventory = Inventory.EMPTY;
    private int[] gpuOfEntity = {};
    private int[] keys = {};

    /** Monotonic, and wrapping after 49 days, so only differences mean anything. */
    private int[] millis = {};

    private double[] values = {};
    private int next;
    private int size;
    private long newestNanos;

    public SampleHistory(SamplingPlan plan) {
        replan(plan);
    }

    public synchronized void replan(SamplingPlan plan) {
        samplesPerGpu = plan.fields().values().stream()
                .mapToLong(interval -> SPAN.dividedBy(interval) + 1)
                .sum();
        if (!plan.fastInterval().isZero()) {
            samplesPerGpu +=
                    SPAN.dividedBy(plan.fastInterval()) * plan.fastFields().size();
        }
        fit();
    }

    @Override
    public synchronized void accept(Inventory of, SampleBatch batch, long nanos) {
        if (of != inventory) {
            inventory = of;
            of.gpus().forEach(gpu -> gpus.put(gpu.id(), gpu));
            gpuOfEntity = of.entities().stream()
                    .mapToInt(entity -> entity instanceof Entity.Gpu gpu ? gpu.id() : NOT_A_GPU)
                    .toArray();
            fit();
        }
        // A held batch is dated by its round and a regular one by its arrival, so the first can seem the older.
        newestNanos = size > 0 && nanos - newestNanos < 0 ? newestNanos : nanos;
        int now = toMillis(newestNanos);
        for (int i = 0; i < batch.size(); i++) {
            int gpu = gpuOfEntity[batch.entity(i)];
            if (gpu != NOT_A_GPU && batch.hasValue(i)) {
                keys[next] = gpu << FIELD_BITS | batch.field(i);
                millis[next] = now;
                values[next] = batch.number(i);
                next = next + 1 == keys.length ? 0 : next + 1;
                size = size == keys.length ? size : size + 1;
            }
        }
    }

    /** The GPU that last had each id. */
    public synchronized List<Entity.Gpu> gpus() {
        return List.copyOf(gpus.values());
    }

    /** What was sampled from a while before a moment on the monotonic clock to a while after it. */
    public synchronized List<Recording.Series> around(long nanos, Duration before, Duration after) {
        int moment = toMillis(nanos);
        long first = -before.toMillis();
        long last = after.toMillis();
        IntPredicate wanted = at -> millis[at] - moment >= first && millis[at] - moment <= last;
        // Counting first sizes the arrays exactly. Growing them would take three times the recording's 12 MiB.
        Map<Integer, Collector> series = new TreeMap<>();
        IntStream.range(0, size)
                .map(this::position)
                .filter(wanted)
                .forEach(at -> series.computeIfAbsent(keys[at], key -> new Collector()).expected++);
        IntStream.range(0, size)
                .map(this::position)
                .filter(wanted)
                .forEach(at -> requireNonNull(series.get(keys[at])).add(millis[at] - moment, values[at]));
        List<Recording.Series> all = new ArrayList<>();
        series.forEach((key, found) -> all.add(found.toSeries(key >>> FIELD_BITS, key & ((1 << FIELD_BITS) - 1))));
        return all;
    }

    /** Grows, keeping what it holds, when the plan or the number of GPUs does. */
    private void fit() {
        int wanted =
                (int) Math.min(MAX_SAMPLES, samplesPerGpu * inventory.gpus().size() + 1);
        if (wanted <= keys.length) {
            return;
        }
        int[] moreKeys = new int[wanted];
        int[] moreMillis = new int[wanted];
        double[] moreValues = new double[wanted];
        for (int age = 0; age < size; age++) {
            moreKeys[age] = keys[position(age)];
            moreMillis[age] = millis[position(age)];
            moreValues[age] = values[position(age)];
        }
        keys = moreKeys;
        millis = moreMillis;
        values = moreValues;
        next = size;
    }

    /** Where the sample is that has this many older ones. */
    private int position(int age) {
        return Math.floorMod(next - size + age, keys.length);
    }

    private static int toMillis(long nanos) {
        return (int) Math.floorDiv(nanos, 1_000_000);
    }

    private static final class Collector {
        private int[] offsets = {};
        private double[] values = {};
        private int expected;
        private int count;

        void add(int offset, double value) {
            if (count == 0) {
                offsets = new int[expected];
                values = new double[expected];
            }
            offsets[count] = offset;
            values[count++] = value;
        }

        Recording.Series toSeries(int gpu, int field) {
            return new Recording.Series(gpu, field, offsets, values);
        }
    }
}

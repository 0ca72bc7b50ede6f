package dev.gpuvitals.benchmarks.load;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.agent.Pipeline;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** GPUs that have a value for each of dcgm-exporter's default fields, and for the clock events. */
public record Load(int gpus) {
    public static final Load EIGHT_GPUS = new Load(8);
    public static final List<Integer> FAST_FIELDS =
            List.of(FieldIds.POWER_USAGE, FieldIds.SM_CLOCK, FieldIds.GPU_UTIL, FieldIds.CLOCKS_EVENT_REASONS);

    /** With the clock events in place of the last Xid, each GPU has 25 series. */
    public static final CounterList COUNTERS = CounterList.parse(
            "load",
            CounterList.defaults().counters().stream()
                    .map(counter -> counter.name().replace("XID_ERRORS", "CLOCKS_EVENT_REASONS") + ","
                            + counter.type().word() + "," + counter.help())
                    .collect(Collectors.joining("\n")));

    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final List<Field> FIELDS = COUNTERS.counters().stream()
            .map(counter -> ((Quantity.Sampled) counter.quantity()).field())
            .filter(Field::isNumeric)
            .toList();

    public static Load ofSeries(int series) {
        return new Load(series / FIELDS.size());
    }

    /** Its intervals are long, so that nothing goes stale during a benchmark. */
    public static SamplingPlan plan() {
        Duration hour = Duration.ofHours(1);
        return new SamplingPlan(
                hour,
                FIELDS.stream().collect(Collectors.toMap(Field::id, field -> hour)),
                Duration.ofMillis(10),
                FAST_FIELDS,
                false,
                false);
    }

    public static Pipeline pipeline() {
        return Pipeline.start(SourceKind.DEMO, plan(), WINDOW, WINDOW);
    }

    public SourceEvent.Discovered discovery() {
        List<Entity> entities = IntStream.range(0, gpus)
                .<Entity>mapToObj(id -> new Entity.Gpu(
                        id,
                        String.format("GPU-%08x-0000-4000-8000-000000000000", id),
                        String.format("%08X:%02X:00.0", id >> 8, id & 0xff),
                        "NVIDIA H100 80GB HBM3",
                        id))
                .toList();
        return new SourceEvent.Discovered(SourceKind.DEMO, "", entities);
    }

    /** One sample of every series, in as few batches as hold them. */
    public List<SampleBatch> tick() {
        return tick(0);
    }

    /** From one round to the next every value moves, and some gain or lose a digit. */
    public List<SampleBatch> tick(int round) {
        List<SampleBatch> batches = new ArrayList<>(List.of(new SampleBatch()));
        for (int gpu = 0; gpu < gpus; gpu++) {
            for (Field field : FIELDS) {
                if (batches.get(batches.size() - 1).isFull()) {
                    batches.add(new SampleBatch());
                }
                long value = 4 + (37L * field.id() + round * (101L + gpu)) % 700;
                boolean decimal = field.type() == Field.Type.DOUBLE;
                batches.get(batches.size() - 1)
                        .add(
                                gpu,
                                field.id(),
                                decimal ? SampleBatch.DOUBLE : SampleBatch.LONG,
                                1,
                                decimal ? Double.doubleToLongBits(value / 1.7) : value);
            }
        }
        return batches;
    }
}

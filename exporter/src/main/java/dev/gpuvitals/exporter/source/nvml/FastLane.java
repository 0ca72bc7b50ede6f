package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a plan's fast fields on each whole GPU, as often as the plan asks and its budget of time in the driver allows. */
public final class FastLane extends Sidecar {
    private static final long FASTEST_MILLIS = 10;
    private static final long LEAST_PATIENCE_MILLIS = 50;
    private static final long FIRST_PATIENCE_MILLIS = 500;
    private static final long SILENT_MILLIS = 2000;
    private static final long FREQUENT_MILLIS = 500;

    private final SampleSink sink;
    private final SampleWriter writer;

    // The sidecar's thread owns these. Tasks outlive orders, so that a hung GPU is not called twice.
    private final Map<String, FastTask> byUuid = new HashMap<>();
    private final List<FastTask> tasks = new ArrayList<>();
    private IntervalControl pace = new IntervalControl(FASTEST_MILLIS);
    private long lastReadMillis;
    private long achievedMillis;
    private long reportedMillis;

    /** The interval at which all GPUs are read, or the present rest if that is longer. Until the first round, the lane is trusted to keep up. */
    private volatile long coverMillis;

    /** The library is given by its path or its name. */
    public FastLane(String libraryPath, SampleSink sink) {
        super("fast-lane", libraryPath);
        this.sink = sink;
        this.writer = new SampleWriter(sink, true);
    }

    @Override
    boolean isWanted(SamplingPlan plan) {
        return !plan.fastInterval().isZero() && !plan.fastFields().isEmpty();
    }

    @Override
    boolean isFrequent() {
        return pace.intervalMillis() <= FREQUENT_MILLIS;
    }

    /** Whether every GPU's fast fields are read at least this often. Any thread may ask. */
    public boolean readsEvery(Duration interval) {
        return coverMillis <= interval.toMillis();
    }

    @Override
    void publishOff() {
        coverMillis = Long.MAX_VALUE;
        sink.event(new SourceEvent.FastLanePace(Duration.ZERO));
    }

    @Override
    void prepare(Nvml nvml, SamplingPlan plan, List<Entity> entities) {
        tasks.clear();
        List<Integer> fields = List.copyOf(plan.fastFields().stream().distinct().toList());
        for (int position = 0; position < entities.size(); position++) {
            // DCGM's ids need not be NVML's indices.
            if (entities.get(position) instanceof Entity.Gpu gpu && !gpu.uuid().isEmpty()) {
                FastTask task = byUuid.computeIfAbsent(gpu.uuid(), uuid -> new FastTask(nvml, uuid));
                task.plan(fields, position);
                task.readAtMillis = ReadTime.steadyMillis();
                tasks.add(task);
            }
        }
        pace = new IntervalControl(Math.max(FASTEST_MILLIS, plan.fastInterval().toMillis()));
        lastReadMillis = ReadTime.steadyMillis();
        reportedMillis = -1;
    }

    @Override
    long read(TaskPool pool, long nowMillis) {
        long patience = reportedMillis < 0 ? FIRST_PATIENCE_MILLIS : LEAST_PATIENCE_MILLIS;
        pool.run(tasks, nowMillis, Math.max(patience, pace.intervalMillis() / 2));
        // The driver has one lock for all GPUs, so time spent on any of them is charged to the whole lane.
        long costNanos = 0;
        boolean all = !tasks.isEmpty();
        for (int i = 0; i < tasks.size(); i++) {
            FastTask task = tasks.get(i);
            costNanos += task.takeCostNanos();
            if (!task.isBusy() && task.isReading()) {
                lastReadMillis = nowMillis;
                task.readAtMillis = nowMillis;
            }
            all &= nowMillis - task.readAtMillis <= SILENT_MILLIS;
        }
        // The first round finds the GPUs and loads classes.
        long next = pace.after(nowMillis, reportedMillis < 0 ? 0 : costNanos / 1e6);
        achievedMillis = nowMillis - lastReadMillis > SILENT_MILLIS ? 0 : pace.achievedMillis();
        coverMillis = all ? Math.max(pace.achievedMillis(), next - nowMillis) : Long.MAX_VALUE;
        return next;
    }

    @Override
    void publish() {
        if (achievedMillis != reportedMillis) {
            reportedMillis = achievedMillis;
            sink.event(new SourceEvent.FastLanePace(Duration.ofMillis(achievedMillis)));
        }
        for (int i = 0; i < tasks.size(); i++) {
            tasks.get(i).publish(writer, sink);
        }
        writer.flush();
    }
}

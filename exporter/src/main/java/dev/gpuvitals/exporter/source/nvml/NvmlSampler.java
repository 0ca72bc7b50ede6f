package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.bindings.nvml.Status;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.Sampler;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves DCGM's fields from NVML. A GPU that hangs falls silent and the others go on. A GPU that is lost before it
 * could be identified is listed with an empty UUID, address and model.
 */
public final class NvmlSampler implements Sampler {
    static final long HUNG_MILLIS = 5000;
    private static final long PATIENCE_MILLIS = 400;
    /** Without persistence mode, opening a GPU first has to initialise it. */
    private static final long FIRST_PATIENCE_MILLIS = 2500;

    private final Nvml nvml;
    private final SampleSink sink;
    private final SampleWriter writer;
    private final LongSupplier clock;
    private final String note;
    private final TaskPool pool = new TaskPool("nvml");
    private final XidTask xids;
    private final PeerTask peers;
    private final List<GpuTask> gpus;
    private final List<DriverTask> tasks = new ArrayList<>();
    private List<Integer> listedIds = List.of();
    private @Nullable SamplingPlan plan;
    private boolean polled;
    private long lastPollMillis;

    private NvmlSampler(Nvml nvml, int count, String version, SampleSink sink, LongSupplier clock) {
        this.nvml = nvml;
        this.sink = sink;
        this.writer = new SampleWriter(sink, false);
        this.clock = clock;
        this.xids = XidTask.open(nvml);
        this.peers = new PeerTask(nvml);
        this.note = "NVML " + version + (xids.isAvailable() ? "" : ", which reports no Xids here");
        this.gpus = IntStream.range(0, count)
                .mapToObj(index -> new GpuTask(nvml, index, xids))
                .toList();
        tasks.addAll(gpus);
        tasks.add(xids);
        tasks.add(peers);
    }

    /** Attaches to a library, given by its path or its name. */
    public static NvmlSampler open(String libraryPath, SampleSink sink) throws SourceDownException {
        return open(libraryPath, sink, ReadTime::steadyMillis);
    }

    /** The ids of the {@code NVML_FI_*} fields that it can read for a GPU, in order. */
    public static List<Integer> batchedFields() {
        return FieldCatalog.all().stream()
                .map(field -> FieldTable.ofGpu(field.id()))
                .flatMap(recipe ->
                        recipe instanceof FieldSource.Batched batched ? Stream.of(batched.id()) : Stream.empty())
                .distinct()
                .sorted()
                .toList();
    }

    static NvmlSampler open(String libraryPath, SampleSink sink, LongSupplier clock) throws SourceDownException {
        Nvml nvml = null;
        try {
            nvml = Nvml.open(libraryPath);
            int count = nvml.deviceCount();
            if (count > 0) {
                return new NvmlSampler(nvml, count, nvml.version(), sink, clock);
            }
            nvml.close();
            throw new SourceDownException(Cause.NO_DRIVER, "NVML lists no GPU");
        } catch (NvmlException failure) {
            if (nvml != null) {
                nvml.close();
            }
            Cause cause = switch (failure.status()) {
                case NO_LIBRARY -> Cause.NO_LIBRARY;
                case NO_DRIVER -> Cause.NO_DRIVER;
                default -> Cause.FAILED;
            };
            throw new SourceDownException(cause, String.valueOf(failure.getMessage()));
        }
    }

    @Override
    public void plan(SamplingPlan next) {
        plan = next;
    }

    @Override
    public void poll() throws SourceDownException {
        SamplingPlan wanted = Objects.requireNonNull(plan, "a plan comes before the first poll");
        if (polled) {
            // What came late for the last round must go out before this one overwrites it.
            publish();
        }
        long now = clock.getAsLong();
        // Polls lie no further apart than this, unless the process stood still.
        long ran = Math.min(now - lastPollMillis, wanted.tick().toMillis() + 2 * PATIENCE_MILLIS);
        lastPollMillis = now;
        for (GpuTask gpu : gpus) {
            if (gpu.isBusy()) {
                gpu.waitedFor(ran);
            } else {
                gpu.plan(wanted);
            }
        }
        if (!peers.isBusy()) {
            peers.plan(wanted.peerLinks() ? listedIds : List.of());
        }
        pool.run(tasks, now, polled ? PATIENCE_MILLIS : FIRST_PATIENCE_MILLIS);
        requireDriver();
        publish();
        polled = true;
    }

    @Override
    public void refresh() throws SourceDownException {
        publish();
        gpus.forEach(GpuTask::ask);
        pool.run(gpus, clock.getAsLong(), PATIENCE_MILLIS);
        publish();
    }

    @Override
    public boolean isRefreshing() {
        return gpus.stream().anyMatch(gpu -> gpu.owesAnswer() && gpu.waitedMillis() < HUNG_MILLIS);
    }

    private void requireDriver() throws SourceDownException {
        int hung = 0;
        int lost = 0;
        int driverless = 0;
        for (GpuTask gpu : gpus) {
            if (gpu.isBusy() && (!polled || gpu.waitedMillis() >= HUNG_MILLIS)) {
                hung++;
            } else if (!gpu.isBusy() && gpu.status() == Status.NO_DRIVER) {
                driverless++;
            } else if (gpu.isLost()) {
                lost++;
            }
        }
        if (hung > 0 && hung + lost == gpus.size()) {
            throw new SourceDownException(
                    Cause.DRIVER_HUNG, "no GPU has answered NVML for " + HUNG_MILLIS / 1000 + " s");
        }
        if (driverless == gpus.size()) {
            throw new SourceDownException(Cause.NO_DRIVER, "NVML says that the driver is no longer loaded");
        }
    }

    private void publish() throws SourceDownException {
        boolean changed = !polled;
        for (GpuTask gpu : gpus) {
            changed |= gpu.entitiesChanged();
        }
        if (changed) {
            discover();
        }
        for (GpuTask gpu : gpus) {
            gpu.publish(writer, sink);
        }
        writer.flush();
        xids.publish(sink);
        peers.publish(sink);
    }

    private void discover() throws SourceDownException {
        List<Entity> entities = new ArrayList<>();
        gpus.forEach(gpu -> gpu.list(entities));
        if (entities.isEmpty()) {
            throw new SourceDownException(
                    Cause.FAILED,
                    gpus.stream()
                            .filter(gpu -> !gpu.isBusy())
                            .map(GpuTask::trouble)
                            .findFirst()
                            .orElse("NVML cannot open any GPU"));
        }
        listedIds = entities.stream()
                .filter(Entity.Gpu.class::isInstance)
                .map(entity -> ((Entity.Gpu) entity).id())
                .toList();
        peers.forget();
        sink.event(new SourceEvent.Discovered(SourceKind.NVML, note, List.copyOf(entities)));
    }

    /** With a call still in flight NVML is left as it is, for the end of the process to clean up. */
    @Override
    public void close() {
        pool.close();
        if (pool.isIdle()) {
            gpus.forEach(GpuTask::close);
            xids.close();
            nvml.close();
        }
    }
}

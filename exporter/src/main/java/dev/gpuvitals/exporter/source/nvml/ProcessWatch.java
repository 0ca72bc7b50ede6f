package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.bindings.nvml.ProcessTable;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reports each process's use of the GPUs every five seconds. A GPU that does not answer shows no processes. */
public final class ProcessWatch extends Sidecar {
    private static final long INTERVAL_MILLIS = 5000;
    private static final long PATIENCE_MILLIS = 1000;

    private final SampleSink sink;

    // The sidecar's thread owns these. Tasks outlive orders, so that a hung GPU is not called twice.
    private final Map<String, Listing> byUuid = new HashMap<>();
    private final Map<Integer, Listing> byId = new LinkedHashMap<>();

    /** The library is given by its path or its name. */
    public ProcessWatch(String libraryPath, SampleSink sink) {
        super("processes", libraryPath);
        this.sink = sink;
    }

    @Override
    boolean isWanted(SamplingPlan plan) {
        return plan.processes();
    }

    @Override
    boolean isFrequent() {
        return false;
    }

    @Override
    void publishOff() {
        sink.event(new SourceEvent.Processes(List.of()));
    }

    @Override
    void prepare(Nvml nvml, SamplingPlan plan, List<Entity> entities) {
        byId.clear();
        for (Entity entity : entities) {
            if (entity instanceof Entity.Gpu gpu && !gpu.uuid().isEmpty()) {
                byId.put(gpu.id(), byUuid.computeIfAbsent(gpu.uuid(), uuid -> new Listing(nvml, uuid)));
            }
        }
    }

    @Override
    long read(TaskPool pool, long nowMillis) {
        pool.run(List.copyOf(byId.values()), nowMillis, PATIENCE_MILLIS);
        return nowMillis + INTERVAL_MILLIS;
    }

    @Override
    void publish() {
        List<SourceEvent.ProcessUse> uses = new ArrayList<>();
        byId.forEach((gpu, listing) -> {
            if (!listing.isBusy()) {
                listing.rows.forEach(row -> uses.add(new SourceEvent.ProcessUse(
                        gpu,
                        row.gpuInstanceId().orElse(-1),
                        row.pid(),
                        row.memoryBytes().orElse(-1),
                        row.smPercent().orElse(-1))));
            }
        });
        sink.event(new SourceEvent.Processes(List.copyOf(uses)));
    }

    private static final class Listing extends DriverTask {
        private final Nvml nvml;
        private final String uuid;
        private @Nullable ProcessTable table;
        private List<ProcessTable.Row> rows = List.of();

        Listing(Nvml nvml, String uuid) {
            this.nvml = nvml;
            this.uuid = uuid;
        }

        @Override
        void run(ReadTime now) {
            try {
                if (table == null) {
                    table = new ProcessTable(nvml.device(uuid));
                }
                rows = table.read();
            } catch (NvmlException unreachable) {
                table = null;
                rows = List.of();
            }
        }
    }
}

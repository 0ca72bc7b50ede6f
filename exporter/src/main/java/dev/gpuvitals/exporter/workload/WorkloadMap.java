package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.exporter.sample.Entity;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Who holds each GPU and MIG instance at one moment. Immutable, and equal to another that says the same. */
public final class WorkloadMap {
    public static final WorkloadMap EMPTY = new WorkloadMap(Map.of());

    private final Map<Entity, Entry> entries;

    WorkloadMap(Map<Entity, Entry> entries) {
        this.entries = Map.copyOf(entries);
    }

    /** Distinct sets of extra labels: each {@code DCGM_*} series is served once with each, or bare if there is none. */
    public List<SortedMap<String, String>> labelSets(Entity entity) {
        return entry(entity).labelSets();
    }

    /** Each container and job once. A GPU's holders include those of its MIG instances. */
    public List<Holder> holders(Entity entity) {
        return entry(entity).holders();
    }

    private Entry entry(Entity entity) {
        return entries.getOrDefault(entity instanceof Entity.GpuLink link ? link.gpu() : entity, Entry.NONE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WorkloadMap map && entries.equals(map.entries);
    }

    @Override
    public int hashCode() {
        return entries.hashCode();
    }

    record Entry(List<SortedMap<String, String>> labelSets, List<Holder> holders) {
        static final Entry NONE = new Entry(List.of(), List.of());
    }
}

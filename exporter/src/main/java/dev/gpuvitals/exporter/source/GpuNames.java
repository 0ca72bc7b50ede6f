package dev.gpuvitals.exporter.source;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SourceEvent.Discovered;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives a lost GPU the names that an earlier worker learned, since a new one cannot ask for them. Otherwise replacing
 * the worker would make the loss look like that of some other device. One thread at a time.
 */
final class GpuNames {
    private final Map<Integer, Entity.Gpu> byId = new HashMap<>();

    Discovered complete(Discovered found) {
        List<Entity.Gpu> named = found.entities().stream()
                .filter(Entity.Gpu.class::isInstance)
                .map(Entity.Gpu.class::cast)
                .filter(gpu -> !gpu.uuid().isEmpty())
                .toList();
        if (named.stream()
                .anyMatch(gpu -> !byId.getOrDefault(gpu.id(), gpu).uuid().equals(gpu.uuid()))) {
            byId.clear(); // The GPUs have been numbered anew.
        }
        named.forEach(gpu -> byId.put(gpu.id(), gpu));
        return new Discovered(
                found.source(),
                found.note(),
                found.entities().stream().map(this::complete).toList());
    }

    private Entity complete(Entity entity) {
        if (entity instanceof Entity.Gpu gpu && gpu.uuid().isEmpty()) {
            Entity.Gpu earlier = byId.getOrDefault(gpu.id(), gpu);
            return gpu.pciBusId().isEmpty() || gpu.isSameDevice(earlier) ? earlier : gpu;
        }
        return entity;
    }
}

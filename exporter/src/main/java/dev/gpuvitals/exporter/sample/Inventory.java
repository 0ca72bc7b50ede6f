package dev.gpuvitals.exporter.sample;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The entities that samples refer to by position. Each discovery makes a new one, so consumers compare by identity. */
public final class Inventory {
    public static final Inventory EMPTY = new Inventory(List.of());

    private final List<Entity> entities;

    /** Shared by the inventories of one unbroken attachment. */
    private final Object lineage;

    public Inventory(List<Entity> entities) {
        this(entities, new Object());
    }

    private Inventory(List<Entity> entities, Object lineage) {
        this.entities = List.copyOf(entities);
        this.lineage = lineage;
    }

    /** The next discovery of a source that has not been down in between. */
    public Inventory followedBy(List<Entity> found) {
        return new Inventory(found, lineage);
    }

    /** Where each of these entities stands in another inventory of the same attachment; -1 where it does not. */
    public int[] positionsIn(Inventory other) {
        Map<Entity, Integer> positions = new HashMap<>();
        for (int i = 0; lineage == other.lineage && i < other.size(); i++) {
            positions.put(other.entities.get(i), i);
        }
        return entities.stream()
                .mapToInt(entity -> positions.getOrDefault(entity, -1))
                .toArray();
    }

    public List<Entity> entities() {
        return entities;
    }

    public int size() {
        return entities.size();
    }

    /** The whole GPUs. */
    public List<Entity.Gpu> gpus() {
        return entities.stream()
                .filter(Entity.Gpu.class::isInstance)
                .map(Entity.Gpu.class::cast)
                .toList();
    }
}

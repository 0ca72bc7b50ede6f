package dev.gpuvitals.exporter.sample;

import java.util.List;

/** The entities that samples refer to by position. Each discovery makes a new one, so consumers compare by identity. */
public final class Inventory {
    public static final Inventory EMPTY = new Inventory(List.of());

    private final List<Entity> entities;

    public Inventory(List<Entity> entities) {
        this.entities = List.copyOf(entities);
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

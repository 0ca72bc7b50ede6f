package dev.gpuvitals.exporter.exposition;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.text.Labels;
import java.util.Optional;

/**
 * One set of labels on the page: an entity, as one of its holders sees it.
 *
 * @param position the entity's, in the inventory
 * @param boardPosition that of the GPU that a MIG instance is part of; otherwise the same
 */
record Row(Entity entity, int position, int boardPosition, Labels labels) {

    /** The GPU, if this row is a GPU or a MIG instance of one. */
    Optional<Entity.Gpu> device() {
        return entity instanceof Entity.Gpu || entity instanceof Entity.GpuInstance ? entity.board() : Optional.empty();
    }

    /**
     * A MIG instance repeats its board's value of a field that only the board has. A compute instance shares its
     * GPU instance's memory, so it has only its own activity: anything else would be counted twice in a sum. */
    int cell(Readings readings, Field field) {
        if (entity instanceof Entity.ComputeInstance && !field.isProfiling()) {
            return Readings.NONE;
        }
        int cell = readings.cell(position, field.id());
        boolean inherits = cell == Readings.NONE && boardPosition != position && field.level() == Field.Level.GPU;
        return inherits ? readings.cell(boardPosition, field.id()) : cell;
    }
}

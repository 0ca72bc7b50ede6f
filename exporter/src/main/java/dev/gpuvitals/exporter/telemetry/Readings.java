package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import java.util.List;
import java.util.OptionalDouble;

/** The GPUs at one moment. It withholds what is stale, what a lost GPU left behind, and all from a source that is down. */
public final class Readings {
    /** What {@link #cell} gives where there is no reading. */
    public static final int NONE = -1;

    private final SourceView view;
    private final ValueTable table;
    private final Freshness freshness;
    private final long nanos;
    private final boolean[] withheld;

    Readings(SourceView view, ValueTable table, Freshness freshness, long nanos) {
        this.view = view;
        this.table = table;
        this.freshness = freshness;
        this.nanos = nanos;
        List<Entity> entities = view.inventory().entities();
        withheld = new boolean[entities.size()];
        for (int i = 0; i < withheld.length; i++) {
            withheld[i] = !view.lost().isEmpty()
                    && entities.get(i).board().filter(view.lost()::contains).isPresent();
        }
    }

    public SourceView view() {
        return view;
    }

    /** The moment, on the monotonic clock. */
    public long nanos() {
        return nanos;
    }

    /** Where the fresh value of a series is, or {@link #NONE}. */
    public int cell(int entity, int field) {
        if (withheld[entity]) {
            return NONE;
        }
        int cell = table.cell(entity, field);
        return table.hasValueSince(cell, nanos - freshness.lifeNanos(field)) ? cell : NONE;
    }

    public boolean isWhole(int cell) {
        return table.kind(cell) == SampleBatch.LONG;
    }

    /** The value of a cell that {@link #isWhole}. */
    public long whole(int cell) {
        return table.bits(cell);
    }

    public double number(int cell) {
        return table.number(cell);
    }

    /** The kind of a series' last sample, fresh or not. */
    public byte lastKind(int entity, int field) {
        return withheld[entity] ? SampleBatch.BLANK : table.kind(table.cell(entity, field));
    }

    public OptionalDouble value(Entity.Gpu gpu, int field) {
        int entity = view.inventory().entities().indexOf(gpu);
        int cell = entity < 0 ? NONE : cell(entity, field);
        return cell == NONE ? OptionalDouble.empty() : OptionalDouble.of(number(cell));
    }

    /** Whether fresh samples arrive from a GPU. */
    public boolean isUp(Entity.Gpu gpu) {
        return isUp(view.inventory().entities().indexOf(gpu));
    }

    boolean isUp(int entity) {
        return entity >= 0
                && (cell(entity, HealthFields.TEMPERATURE) != NONE || cell(entity, HealthFields.MEMORY_USED) != NONE);
    }

    /** Whether fresh samples arrive from any GPU. */
    public boolean isSourceUp() {
        return view.known().stream().anyMatch(this::isUp);
    }
}

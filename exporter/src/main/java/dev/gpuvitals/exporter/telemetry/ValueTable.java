package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;
import java.util.Arrays;

/** The last sample of each entity and field, in flat arrays. One thread at a time. */
public final class ValueTable {
    /** The cell of a series that never had a sample; its kind is {@link SampleBatch#BLANK}. */
    private static final int NO_CELL = 0;

    private Inventory inventory = Inventory.EMPTY;
    private int[] firstCellOfField = new int[0];
    private byte[] kinds = {SampleBatch.BLANK};
    private long[] bits = {0};
    private long[] arrivals = {0};

    public int cell(int entity, int field) {
        int first = field < firstCellOfField.length ? firstCellOfField[field] : NO_CELL;
        return first == NO_CELL ? NO_CELL : first + entity;
    }

    public byte kind(int cell) {
        return kinds[cell];
    }

    public long bits(int cell) {
        return bits[cell];
    }

    public double number(int cell) {
        return kinds[cell] == SampleBatch.DOUBLE ? Double.longBitsToDouble(bits[cell]) : (double) bits[cell];
    }

    /** Whether the cell holds a value that arrived at or after a moment on the monotonic clock. */
    public boolean hasValueSince(int cell, long nanos) {
        return kinds[cell] <= SampleBatch.DOUBLE && arrivals[cell] - nanos >= 0;
    }

    void put(Inventory of, SampleBatch batch, long nanos) {
        adopt(of);
        for (int i = 0; i < batch.size(); i++) {
            int cell = cell(batch.entity(i), batch.field(i));
            if (cell == NO_CELL) {
                cell = addField(batch.field(i)) + batch.entity(i);
            }
            kinds[cell] = batch.kind(i);
            bits[cell] = batch.bits(i);
            arrivals[cell] = nanos;
        }
    }

    /** Keeps the samples of the entities that stay, so that a rediscovery leaves no gap in their series. */
    void adopt(Inventory next) {
        if (next == inventory) {
            return;
        }
        ValueTable old = new ValueTable();
        old.copyFrom(this);
        int[] former = next.positionsIn(inventory);
        inventory = next;
        firstCellOfField = new int[0];
        resize(1);
        for (int field = 0; former.length > 0 && field < old.firstCellOfField.length; field++) {
            int first = old.firstCellOfField[field] == NO_CELL ? NO_CELL : addField(field);
            for (int entity = 0; first != NO_CELL && entity < former.length; entity++) {
                int cell = former[entity] < 0 ? NO_CELL : old.cell(former[entity], field);
                kinds[first + entity] = old.kinds[cell];
                bits[first + entity] = old.bits[cell];
                arrivals[first + entity] = old.arrivals[cell];
            }
        }
    }

    void copyFrom(ValueTable other) {
        inventory = other.inventory;
        firstCellOfField = other.firstCellOfField;
        if (kinds.length != other.kinds.length) {
            resize(other.kinds.length);
        }
        System.arraycopy(other.kinds, 0, kinds, 0, kinds.length);
        System.arraycopy(other.bits, 0, bits, 0, bits.length);
        System.arraycopy(other.arrivals, 0, arrivals, 0, arrivals.length);
    }

    /** Replaces the index rather than changing it, since copies share it. */
    private int addField(int field) {
        int first = kinds.length;
        firstCellOfField = Arrays.copyOf(firstCellOfField, Math.max(firstCellOfField.length, field + 1));
        firstCellOfField[field] = first;
        resize(first + inventory.size());
        Arrays.fill(kinds, first, kinds.length, SampleBatch.BLANK);
        return first;
    }

    private void resize(int cells) {
        kinds = Arrays.copyOf(kinds, cells);
        bits = Arrays.copyOf(bits, cells);
        arrivals = Arrays.copyOf(arrivals, cells);
    }
}

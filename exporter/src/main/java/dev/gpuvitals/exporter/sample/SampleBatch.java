package dev.gpuvitals.exporter.sample;

/**
 * A reusable run of numeric samples in primitive arrays. One thread fills it, and whoever is handed it must not keep
 * it. An entity is a position in the latest {@link SourceEvent.Discovered}.
 */
public final class SampleBatch {
    public static final int CAPACITY = 256;

    /** The value is a long. */
    public static final byte LONG = 0;
    /** The value is the bits of a double. */
    public static final byte DOUBLE = 1;
    /** No value: none yet, or the read failed. */
    public static final byte BLANK = 2;
    /** No value: this hardware or source does not have the field. */
    public static final byte UNSUPPORTED = 3;
    /** No value: the process lacks a privilege. */
    public static final byte NOT_PERMITTED = 4;

    private final char[] entities = new char[CAPACITY];
    private final char[] fields = new char[CAPACITY];
    private final byte[] kinds = new byte[CAPACITY];
    private final long[] micros = new long[CAPACITY];
    private final long[] values = new long[CAPACITY];
    private int size;
    private boolean fast;
    private boolean answer;
    private long heldNanos;

    /** Empties the batch, for samples of the fast lane or of the regular one. */
    public void reset(boolean fastLane) {
        size = 0;
        fast = fastLane;
        answer = false;
        heldNanos = 0;
    }

    /** Marks it as the last batch of the answer to a {@link Source#refresh}. */
    public void markAnswer() {
        answer = true;
    }

    public boolean isAnswer() {
        return answer;
    }

    /** Notes for how long it was held back, to travel with others. */
    public void markHeld(long nanos) {
        heldNanos = nanos;
    }

    public long heldNanos() {
        return heldNanos;
    }

    /** Adds a sample, stamped in microseconds since the epoch, to a batch that is not full. */
    public void add(int entity, int field, byte kind, long timeMicros, long value) {
        entities[size] = (char) entity;
        fields[size] = (char) field;
        kinds[size] = kind;
        micros[size] = timeMicros;
        values[size] = value;
        size++;
    }

    public void copyFrom(SampleBatch other) {
        size = other.size;
        fast = other.fast;
        answer = other.answer;
        heldNanos = other.heldNanos;
        System.arraycopy(other.entities, 0, entities, 0, size);
        System.arraycopy(other.fields, 0, fields, 0, size);
        System.arraycopy(other.kinds, 0, kinds, 0, size);
        System.arraycopy(other.micros, 0, micros, 0, size);
        System.arraycopy(other.values, 0, values, 0, size);
    }

    public int size() {
        return size;
    }

    public boolean isFull() {
        return size == CAPACITY;
    }

    public boolean isFast() {
        return fast;
    }

    public int entity(int i) {
        return entities[i];
    }

    public int field(int i) {
        return fields[i];
    }

    public byte kind(int i) {
        return kinds[i];
    }

    public long micros(int i) {
        return micros[i];
    }

    /** The raw value, to be read as its kind says. */
    public long bits(int i) {
        return values[i];
    }

    public boolean hasValue(int i) {
        return kinds[i] <= DOUBLE;
    }

    /** The value of a sample that has one. */
    public double number(int i) {
        return kinds[i] == DOUBLE ? Double.longBitsToDouble(values[i]) : (double) values[i];
    }
}

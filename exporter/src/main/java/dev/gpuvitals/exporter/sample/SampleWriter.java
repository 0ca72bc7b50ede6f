package dev.gpuvitals.exporter.sample;

/** Gathers one thread's samples into batches, and hands each to a sink when it is full or flushed. */
public final class SampleWriter {
    private final SampleBatch batch = new SampleBatch();
    private final SampleSink sink;

    public SampleWriter(SampleSink sink, boolean fastLane) {
        this.sink = sink;
        batch.reset(fastLane);
    }

    public void add(int entity, int field, byte kind, long micros, long bits) {
        batch.add(entity, field, kind, micros, bits);
        if (batch.isFull()) {
            flush();
        }
    }

    public void addLong(int entity, int field, long micros, long value) {
        add(entity, field, SampleBatch.LONG, micros, value);
    }

    public void addDouble(int entity, int field, long micros, double value) {
        add(entity, field, SampleBatch.DOUBLE, micros, Double.doubleToRawLongBits(value));
    }

    public void flush() {
        if (batch.size() > 0) {
            sink.samples(batch);
            batch.reset(batch.isFast());
        }
    }
}

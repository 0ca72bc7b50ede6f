package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Status;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.internal.OnDemand;

/** One field on one device: when to read it, and its latest value. It belongs to a {@link DriverTask}. */
final class DeviceSeries {
    /** A change of mode or of privileges can bring a field back, so it is asked for now and then. */
    static final long RETRY_MILLIS = 30_000;

    private static final int HOTTEST_CELSIUS = 200;

    final int field;
    final FieldSource recipe;
    final long restMillis;
    private final int[] entities;

    private long due = Long.MIN_VALUE;
    private byte kind = SampleBatch.BLANK;
    private long bits;
    private long micros;
    private long readAt;
    private boolean fresh;
    private String text = "";
    private String publishedText = "";

    /**
     * Makes one that is due at once.
     *
     * @param restMillis the least time between two reads
     * @param entities those that show the value, as offsets from the position of their GPU
     */
    DeviceSeries(int field, FieldSource recipe, long restMillis, int... entities) {
        this.field = field;
        this.recipe = recipe;
        this.restMillis = recipe instanceof FieldSource.Text ? Math.max(restMillis, RETRY_MILLIS) : restMillis;
        this.entities = entities;
    }

    boolean isDue(ReadTime now) {
        return now.millis >= due;
    }

    /** The latest value; NaN if there is none. */
    double number() {
        return switch (kind) {
            case SampleBatch.LONG -> (double) bits;
            case SampleBatch.DOUBLE -> Double.longBitsToDouble(bits);
            default -> Double.NaN;
        };
    }

    void repeat(ReadTime now) {
        if (kind <= SampleBatch.DOUBLE) {
            store(now, kind, bits);
        }
    }

    /** Makes a number due, unless it has just been read. */
    void hurry(ReadTime now) {
        boolean number = kind <= SampleBatch.BLANK && !(recipe instanceof FieldSource.Text);
        if (number && now.millis - readAt >= OnDemand.JUST_READ.toMillis()) {
            due = Long.MIN_VALUE;
        }
    }

    /** Records a value in NVML's unit. */
    void set(ReadTime now, FieldSource.Unit unit, long value) {
        switch (unit) {
            case WATTS -> setDouble(now, value / 1000.0);
            case WHOLE_WATTS -> setDouble(now, Math.floor(value / 1000.0));
            case MEBIBYTES -> store(now, SampleBatch.LONG, value >>> 20);
            case CELSIUS -> store(now, value > HOTTEST_CELSIUS ? SampleBatch.BLANK : SampleBatch.LONG, value);
            default -> store(now, SampleBatch.LONG, value);
        }
    }

    void setDouble(ReadTime now, double value) {
        store(now, Double.isFinite(value) ? SampleBatch.DOUBLE : SampleBatch.BLANK, Double.doubleToRawLongBits(value));
    }

    void setText(ReadTime now, String value) {
        store(now, SampleBatch.BLANK, 0);
        text = value;
    }

    /** Records that there is no value. */
    void fail(ReadTime now, Status status) {
        text = "";
        if (status == Status.UNSUPPORTED || status == Status.NOT_PERMITTED) {
            store(now, status == Status.UNSUPPORTED ? SampleBatch.UNSUPPORTED : SampleBatch.NOT_PERMITTED, 0);
            due = now.millis + Math.max(restMillis, RETRY_MILLIS);
        } else {
            store(now, SampleBatch.BLANK, 0);
            due = Long.MIN_VALUE;
        }
    }

    /** Records that a rate has only its first point so far. The second is taken in the next round. */
    void awaitSecondPoint(ReadTime now) {
        due = now.millis + 1;
    }

    private void store(ReadTime now, byte newKind, long newBits) {
        kind = newKind;
        bits = newBits;
        micros = now.epochMicros;
        fresh = true;
        readAt = now.millis;
        due = now.millis + restMillis;
    }

    /** Sends what is new, or all that is known if the receiver has dropped its old values. */
    void publish(int gpuPosition, boolean everything, SampleWriter writer, SampleSink sink) {
        if (!fresh && !(everything && micros != 0)) {
            return;
        }
        boolean textChanged = !text.equals(everything ? "" : publishedText);
        for (int offset : entities) {
            if (textChanged) {
                sink.event(new SourceEvent.Text(gpuPosition + offset, field, text));
            }
            if (text.isEmpty()) {
                writer.add(gpuPosition + offset, field, kind, micros, bits);
            }
        }
        publishedText = text;
        fresh = false;
    }
}

package dev.gpuvitals.exporter.source.dcgm;

import dev.gpuvitals.bindings.dcgm.FieldValue;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.exporter.sample.SampleBatch;
import java.time.Duration;
import java.util.Arrays;

/** One field on the members of a batch: when to read it next, and which of its values are new. */
final class BatchSeries {
    private static final byte NOTHING_SENT = -1;
    private static final long NO_TEXT = 0;
    private static final long SLACK_MICROS = 2_000_000;

    final int field;
    final boolean ofBoard;
    final boolean profiling;

    private final boolean numeric;
    private final int[] positions;
    private final ValueSender sender;
    private final long[] lastMicros;
    private final byte[] lastKinds;
    private final long[] textHashes;
    private long intervalNanos;
    private long waitNanos;
    private long nextRead;
    private boolean behind = true;
    private boolean reported;
    private int unsupportedMembers;

    /** The positions are those of the batch's members among all entities. */
    BatchSeries(Field field, int[] positions, ValueSender sender) {
        this.field = field.id();
        this.positions = positions;
        this.sender = sender;
        ofBoard = !EntityFamily.isPerInstance(field);
        numeric = field.isNumeric();
        profiling = field.isProfiling();
        lastMicros = new long[positions.length];
        lastKinds = new byte[positions.length];
        textHashes = new long[positions.length];
        Arrays.fill(lastKinds, NOTHING_SENT);
    }

    void schedule(Duration interval, Duration tick, boolean report) {
        intervalNanos = interval.toNanos();
        long wait = interval.equals(tick) ? 0 : intervalNanos - tick.toNanos() / 2;
        // DCGM, too, counts a new interval from the last sample.
        nextRead += wait - waitNanos;
        waitNanos = wait;
        behind |= report != reported;
        reported = report;
    }

    /** Whether every member has answered that it has no such value. */
    boolean isUnsupported() {
        return unsupportedMembers == positions.length;
    }

    /** Has the next {@link #take} say yes. */
    void hurry() {
        behind = true;
    }

    /** Tells whether to read it now. A read that finds nothing new is repeated, which brings it in step with DCGM. */
    boolean take(long now) {
        if (!behind && now - nextRead < 0) {
            return false;
        }
        behind = false;
        nextRead = now + waitNanos;
        return true;
    }

    /** Sends a value if it is new. {@code engineMicros} is the time by the engine's clock. */
    void offer(int member, FieldValue value, long engineMicros) {
        long micros = value.micros();
        long before = lastMicros[member];
        if (!reported) {
            return;
        }
        if (micros != 0 && micros == before) {
            behind = true;
            return;
        }
        lastMicros[member] = micros;
        // The cache still holds what an earlier watch left there, however long ago.
        boolean leftOver = before == 0 && micros != 0 && engineMicros - micros > intervalNanos / 500 + SLACK_MICROS;
        FieldValue.Kind kind = leftOver ? FieldValue.Kind.BLANK : value.kind();
        behind |= leftOver || micros == 0;
        switch (kind) {
            case LONG -> send(member, SampleBatch.LONG, micros, value.asLong());
            case DOUBLE -> send(member, SampleBatch.DOUBLE, micros, Double.doubleToRawLongBits(value.asDouble()));
            case TEXT -> sendText(member, value);
            case BLANK -> sendNoValue(member, SampleBatch.BLANK, micros, engineMicros);
            case UNSUPPORTED -> sendNoValue(member, SampleBatch.UNSUPPORTED, micros, engineMicros);
            case NOT_PERMITTED -> sendNoValue(member, SampleBatch.NOT_PERMITTED, micros, engineMicros);
        }
    }

    /** Says for each member why it is not read. */
    void refuse(byte kind, long engineMicros) {
        for (int member = 0; reported && member < positions.length; member++) {
            sendNoValue(member, kind, engineMicros, engineMicros);
        }
    }

    private void sendText(int member, FieldValue value) {
        if (numeric) {
            send(member, SampleBatch.BLANK, value.micros(), 0);
        } else if (value.textHash() != textHashes[member]) {
            textHashes[member] = value.textHash();
            sender.text(positions[member], this, value.text());
        }
    }

    /** A value that was never sampled has no timestamp to detect a repeat by, so it is sent only when it changes. */
    private void sendNoValue(int member, byte kind, long micros, long engineMicros) {
        if (textHashes[member] != NO_TEXT) {
            textHashes[member] = NO_TEXT;
            sender.text(positions[member], this, "");
        }
        if (micros != 0 || kind != lastKinds[member]) {
            send(member, kind, micros != 0 ? micros : engineMicros, 0);
        }
    }

    private void send(int member, byte kind, long micros, long bits) {
        unsupportedMembers +=
                (kind == SampleBatch.UNSUPPORTED ? 1 : 0) - (lastKinds[member] == SampleBatch.UNSUPPORTED ? 1 : 0);
        lastKinds[member] = kind;
        sender.sample(positions[member], this, kind, micros, bits);
    }
}

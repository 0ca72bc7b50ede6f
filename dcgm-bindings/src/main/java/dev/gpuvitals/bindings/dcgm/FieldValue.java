package dev.gpuvitals.bindings.dcgm;

import dev.gpuvitals.bindings.field.FieldIds;
import java.nio.ByteBuffer;

/** A view of one value in DCGM's reply, valid only in the visitor that is handed it. Only {@link #text} allocates. */
public final class FieldValue {
    /** The size of {@code dcgmFieldValue_v2}. */
    static final int BYTES = 4128;

    /** Each type has a run of markers: blank, not found, not supported, no permission. */
    private static final long INT32_BLANK = 0x7fff_fff0L;

    private static final long INT64_BLANK = 0x7fff_ffff_ffff_fff0L;
    private static final double DOUBLE_BLANK = 0x1p47;

    private final ByteBuffer reply;
    private int field;
    private int type;
    private int status;
    private int timeOffset;

    /** What is there. It follows the sample's own type, which can differ from its field's. */
    public enum Kind {
        LONG,
        DOUBLE,
        TEXT,
        /** Not watched, not sampled yet, or the read failed. */
        BLANK,
        UNSUPPORTED,
        NOT_PERMITTED
    }

    FieldValue(ByteBuffer reply) {
        this.reply = reply;
    }

    /** Moves to a {@code dcgmFieldValue_v2}. */
    FieldValue at(int offset) {
        return moveTo(offset + 12, offset + 24);
    }

    /** Moves to a {@code dcgmFieldValue_v1}, which has no entity. */
    FieldValue atVersion1(int offset) {
        return moveTo(offset + 4, offset + 16);
    }

    private FieldValue moveTo(int fieldOffset, int time) {
        field = reply.getChar(fieldOffset);
        type = reply.getChar(fieldOffset + 2);
        status = reply.getInt(fieldOffset + 4);
        timeOffset = time;
        return this;
    }

    public int field() {
        return field;
    }

    /** When the engine sampled it, by the engine's clock; 0 if never. DCGM repeats a stale value without a warning. */
    public long micros() {
        return reply.getLong(timeOffset);
    }

    public Kind kind() {
        if (status != Session.OK) {
            DcgmException.Kind failure = DcgmException.Kind.of(status);
            if (failure == DcgmException.Kind.UNSUPPORTED) {
                return Kind.UNSUPPORTED;
            }
            return failure == DcgmException.Kind.NOT_PERMITTED ? Kind.NOT_PERMITTED : Kind.BLANK;
        }
        return switch (type) {
            case 'i', 't' -> kindOfLong(asLong());
            case 'd' -> kindOfDouble(asDouble());
            case 's' -> kindOfText();
            default -> Kind.UNSUPPORTED;
        };
    }

    public long asLong() {
        return reply.getLong(timeOffset + 8);
    }

    public double asDouble() {
        return reply.getDouble(timeOffset + 8);
    }

    public String text() {
        return Structs.text(reply, timeOffset + 8, Structs.TEXT_BYTES);
    }

    /** A 64-bit FNV-1a hash of the text, for noticing a change without making a string. */
    public long textHash() {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < Structs.TEXT_BYTES && textByte(i) != 0; i++) {
            hash = (hash ^ textByte(i)) * 0x100000001b3L;
        }
        return hash;
    }

    private Kind kindOfLong(long value) {
        if (value >= INT64_BLANK) {
            return marker(value - INT64_BLANK);
        }
        if (value >= INT32_BLANK && value <= INT32_BLANK + 3) {
            return marker(value - INT32_BLANK);
        }
        // DCGM gives 0 degrees where NVML says that the memory has no sensor.
        return value == 0 && field == FieldIds.MEMORY_TEMP ? Kind.UNSUPPORTED : Kind.LONG;
    }

    private static Kind kindOfDouble(double value) {
        if (!Double.isFinite(value)) {
            return Kind.BLANK;
        }
        return value >= DOUBLE_BLANK ? marker((long) (value - DOUBLE_BLANK)) : Kind.DOUBLE;
    }

    private Kind kindOfText() {
        if (!textStartsWith("<<<")) {
            return Kind.TEXT;
        }
        if (textStartsWith("<<<NOT_SUPPORTED")) {
            return Kind.UNSUPPORTED;
        }
        return textStartsWith("<<<NOT_PERM") ? Kind.NOT_PERMITTED : Kind.BLANK;
    }

    private static Kind marker(long distance) {
        if (distance == 2) {
            return Kind.UNSUPPORTED;
        }
        return distance == 3 ? Kind.NOT_PERMITTED : Kind.BLANK;
    }

    private boolean textStartsWith(String prefix) {
        for (int i = 0; i < prefix.length(); i++) {
            if (textByte(i) != prefix.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private int textByte(int index) {
        return reply.get(timeOffset + 8 + index) & 0xff;
    }
}

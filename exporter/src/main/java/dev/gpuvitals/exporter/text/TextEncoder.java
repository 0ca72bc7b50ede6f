package dev.gpuvitals.exporter.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gpuvitals.exporter.text.internal.PageLayout;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Writes series as text, in chunks that stay in the processor's cache. A family with no series leaves no trace. One thread at a time. */
public final class TextEncoder implements SeriesSink {
    private static final int MAX_NUMBER_BYTES = 32;
    private static final int MILLION = 1_000_000;
    private static final int BILLION = 1_000_000_000;
    private static final byte[] NO_HEADER = {};
    private static final byte[] NO_VALUE = {};

    /** Outside this range six decimals would hide the value, or its millionths would overflow. */
    private static final double SMALLEST_FIXED = 1e-5;

    private static final double LARGEST_FIXED = 9e12;

    private final Consumer<ByteBuffer> out;
    private final PageLayout layout;
    private byte[] bytes = new byte[32 << 10];
    private int size;
    private int flushed;
    private byte[] lastHeader = NO_HEADER;
    private int limit = Integer.MAX_VALUE;
    private boolean overflowed;

    /** Each chunk is valid until {@code out} returns. */
    public TextEncoder(Consumer<ByteBuffer> out) {
        this(out, new PageLayout());
    }

    /** Also notes the layout of what it writes. That type is internal, so this constructor may change. */
    public TextEncoder(Consumer<ByteBuffer> out, PageLayout layout) {
        this.out = out;
        this.layout = layout;
    }

    /** Takes what a writer gives while the text is under a size, and tells whether all of it fitted. */
    public boolean writeUpTo(int maxBytes, Consumer<SeriesSink> writer) {
        limit = maxBytes;
        overflowed = false;
        try {
            writer.accept(this);
        } finally {
            limit = Integer.MAX_VALUE;
        }
        return !overflowed;
    }

    public void reset() {
        size = 0;
        flushed = 0;
        lastHeader = NO_HEADER;
        layout.reset();
    }

    /** Hands on what it still holds. */
    public void flush() {
        out.accept(ByteBuffer.wrap(bytes, 0, size));
        flushed += size;
        size = 0;
    }

    /** Adds text that is already in the format. */
    public void append(byte[] text) {
        append(text.clone(), NO_VALUE);
    }

    /** Adds text that recurs on each page, in an array that never changes, and then text that may differ each time. */
    public void append(byte[] fixed, byte[] value) {
        reserve(fixed.length + value.length);
        layout.add(flushed + size, fixed.length, fixed, null, null);
        put(fixed);
        put(value);
    }

    @Override
    public void whole(Family family, Labels entity, Labels extra, long value) {
        if (!begin(family, entity, extra)) {
            return;
        }
        if (value >= 0) {
            digits(value);
        } else {
            put(Long.toString(value).getBytes(US_ASCII));
        }
        bytes[size++] = '\n';
    }

    /** Six decimals, as dcgm-exporter prints them. */
    @Override
    public void decimal(Family family, Labels entity, Labels extra, double value) {
        if (!begin(family, entity, extra)) {
            return;
        }
        if (value == 0 || (value >= SMALLEST_FIXED && value <= LARGEST_FIXED)) {
            long units = (long) value;
            int millionths = (int) ((value - units) * MILLION + 0.5);
            digits(millionths == MILLION ? units + 1 : units);
            bytes[size++] = '.';
            padded(millionths, 6);
        } else {
            put(Double.toString(value).replace("Infinity", "Inf").getBytes(US_ASCII));
        }
        bytes[size++] = '\n';
    }

    private boolean begin(Family family, Labels entity, Labels extra) {
        if (flushed + size >= limit) {
            overflowed = true;
            return false;
        }
        if (family.header() != lastHeader) {
            lastHeader = family.header();
            append(lastHeader, NO_VALUE);
        }
        reserve(family.opening().length + entity.encoded().length + extra.encoded().length + MAX_NUMBER_BYTES);
        int start = size;
        put(family.opening());
        put(entity.encoded());
        put(extra.encoded());
        if (bytes[size - 1] == ',') {
            bytes[size - 1] = '}';
        } else {
            size--; // No labels, so no brace.
        }
        bytes[size++] = ' ';
        layout.add(flushed + start, size - start, family.opening(), entity.encoded(), extra.encoded());
        return true;
    }

    /** Works in ints where it can, since the C1 compiler calls out for each long division. */
    private void digits(long value) {
        if (value >= BILLION) {
            long high = value / BILLION;
            digits(high);
            padded((int) (value - high * BILLION), 9);
            return;
        }
        int count = 1;
        for (int limit = 10; count < 9 && value >= limit; limit *= 10) {
            count++;
        }
        padded((int) value, count);
    }

    /** The last digits of a value. */
    private void padded(int value, int count) {
        int rest = value;
        for (int at = size + count - 1; at >= size; at--) {
            int tenth = (int) ((rest * 0xCCCCCCCDL) >>> 35); // C1 would divide, which is far slower.
            bytes[at] = (byte) ('0' + rest - 10 * tenth);
            rest = tenth;
        }
        size += count;
    }

    private void put(byte[] text) {
        System.arraycopy(text, 0, bytes, size, text.length);
        size += text.length;
    }

    private void reserve(int count) {
        if (size + count > bytes.length) {
            flush();
            bytes = count > bytes.length ? new byte[count] : bytes;
        }
    }
}

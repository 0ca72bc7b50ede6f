package dev.gpuvitals.exporter.page;

import dev.gpuvitals.exporter.text.internal.PageLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/**
 * Writes pages of one layout as gzip (RFC 1952): one member with one deflate block (RFC 1951). Nearly all of zlib's time
 * goes to finding the same names and labels again on every page. Here they are found once, and a page costs only the
 * writing of its bits. One thread at a time.
 */
final class PageGzip {
    private static final int END_OF_BLOCK = 256;
    private static final int LITERAL_AND_LENGTH_SYMBOLS = 286;
    private static final int DISTANCE_SYMBOLS = 30;
    private static final int CODE_LENGTH_SYMBOLS = 19;

    private static final int ROOM_FOR_A_WORD = Integer.SIZE - HuffmanCode.MAX_BITS;

    /** Deflate, no flags, no time, an unknown system. */
    private static final int[] MEMBER_HEADER = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff};

    /** A method that runs once a scrape is not compiled for an hour, so the long loop is cut into calls of this many. */
    private static final int REPEATS_A_CALL = 8;

    /** Rounded down, and 0 for 0. C1 has no instruction for it. */
    private static final byte[] LOG2 = new byte[128];

    static {
        for (int i = 2; i < LOG2.length; i++) {
            LOG2[i] = (byte) (LOG2[i / 2] + 1);
        }
    }

    private final Repeats repeats;
    private final HuffmanCode literals;
    private final HuffmanCode distances;

    // For each length of a repeat, its word with the extra bits.
    private final int[] lengthWords = new int[Repeats.MAX_LENGTH + 1];
    private final int[] lengthBits = new int[Repeats.MAX_LENGTH + 1];

    private final Consumer<ByteBuffer> out;
    private final CRC32 crc = new CRC32();
    private final byte[] chunk = new byte[16 << 10];
    private int size;
    private long bits;
    private int bitCount;
    private int position;
    private int lastLong;

    // The headers, as the bytes and the bits after them.
    private final byte[] opening;
    private final long openingBits;
    private final int openingBitCount;

    /** Learns from the layout's present page. Each chunk is valid until {@code out} returns. */
    PageGzip(ByteBuffer page, PageLayout layout, Consumer<ByteBuffer> out) {
        this.out = out;
        repeats = new Repeats(page, layout);
        int[] literalCounts = new int[LITERAL_AND_LENGTH_SYMBOLS];
        int[] distanceCounts = new int[DISTANCE_SYMBOLS];
        for (int repeat = 0; repeat < repeats.size(); repeat++) {
            count(page, repeat, literalCounts, distanceCounts);
        }
        countUpTo(page, page.limit(), literalCounts);
        literals = new HuffmanCode(literalCounts);
        distances = new HuffmanCode(distanceCounts);
        for (int length = 3; length <= Repeats.MAX_LENGTH; length++) {
            int symbol = lengthSymbol(length);
            int extraBits = symbol < 265 || symbol == 285 ? 0 : (symbol - 261) >> 2;
            int extra = (length - 3) & ((1 << extraBits) - 1);
            lengthWords[length] = literals.words[symbol] | (extra << literals.lengths[symbol]);
            lengthBits[length] = literals.lengths[symbol] + extraBits;
        }
        putHeaders();
        opening = Arrays.copyOf(chunk, size);
        openingBits = bits;
        openingBitCount = bitCount;
    }

    /** Takes the layout's present page, from position 0. The layout's version must be the one that this was made at. */
    void write(ByteBuffer page) {
        System.arraycopy(opening, 0, chunk, 0, opening.length);
        size = opening.length;
        bits = openingBits;
        bitCount = openingBitCount;
        position = 0;
        lastLong = page.order(ByteOrder.LITTLE_ENDIAN).limit() - Long.BYTES;
        int count = repeats.size();
        for (int first = 0; first < count; first += REPEATS_A_CALL) {
            putRepeats(page, first, Math.min(first + REPEATS_A_CALL, count));
        }
        int length = page.limit();
        putLiteralsUpTo(page, length);
        put(literals.words[END_OF_BLOCK], literals.lengths[END_OF_BLOCK]);
        put(0, -bitCount & 7);
        crc.reset();
        crc.update(page);
        put((int) crc.getValue(), Integer.SIZE);
        put(length, Integer.SIZE);
        int padding = -bitCount & 31;
        put(0, padding);
        out.accept(ByteBuffer.wrap(chunk, 0, size - padding / Byte.SIZE));
    }

    private void count(ByteBuffer page, int repeat, int[] literalCounts, int[] distanceCounts) {
        int start = repeats.start(repeat);
        countUpTo(page, start, literalCounts);
        literalCounts[lengthSymbol(repeats.length(repeat))]++;
        distanceCounts[distanceSymbol(start - repeats.source(repeat))]++;
        position += repeats.length(repeat);
    }

    private void countUpTo(ByteBuffer page, int end, int[] literalCounts) {
        while (position < end) {
            literalCounts[page.get(position++) & 0xff]++;
        }
    }

    private void putHeaders() {
        for (int each : MEMBER_HEADER) {
            put(each, Byte.SIZE);
        }
        put(1, 1); // The last block.
        put(2, 2); // It brings its own codes.
        put(LITERAL_AND_LENGTH_SYMBOLS - 257, 5);
        put(DISTANCE_SYMBOLS - 1, 5);
        put(CODE_LENGTH_SYMBOLS - 4, 4);
        // The first three symbols stand for runs and go unused. The other sixteen, the lengths, take four bits each.
        for (int symbol = 0; symbol < CODE_LENGTH_SYMBOLS; symbol++) {
            put(symbol < 3 ? 0 : 4, 3);
        }
        for (int[] lengths : new int[][] {literals.lengths, distances.lengths}) {
            for (int length : lengths) {
                put(Integer.reverse(length) >>> 28, 4);
            }
        }
    }

    private void putRepeats(ByteBuffer page, int first, int end) {
        for (int repeat = first; repeat < end; repeat++) {
            int start = repeats.start(repeat);
            int distance = start - repeats.source(repeat);
            if (distance <= Repeats.MAX_DISTANCE) {
                if (position < start) {
                    putLiteralsUpTo(page, start);
                }
                int length = repeats.length(repeat);
                put(lengthWords[length], lengthBits[length]);
                int symbol = distanceSymbol(distance);
                int extraBits = symbol < 4 ? 0 : (symbol - 2) >> 1;
                int wordBits = distances.lengths[symbol];
                int extra = (distance - 1) & ((1 << extraBits) - 1);
                put(distances.words[symbol] | (extra << wordBits), wordBits + extraBits);
                position = start + length;
            }
        }
    }

    /** A read of the buffer and a call of {@link #put} cost more than coding a byte, so each serves several. */
    private void putLiteralsUpTo(ByteBuffer page, int end) {
        int[] words = literals.words;
        int[] lengths = literals.lengths;
        int at = position;
        while (at < end && at <= lastLong) {
            long eight = page.getLong(at);
            int value = 0;
            int count = 0;
            for (int stop = Math.min(end, at + Long.BYTES);
                    at < stop && count <= ROOM_FOR_A_WORD;
                    at++, eight >>= Byte.SIZE) {
                int symbol = (int) eight & 0xff;
                value |= words[symbol] << count;
                count += lengths[symbol];
            }
            put(value, count);
        }
        for (; at < end; at++) {
            int symbol = page.get(at) & 0xff;
            put(words[symbol], lengths[symbol]);
        }
    }

    /** Four symbols for each power of two. */
    private static int lengthSymbol(int length) {
        if (length == Repeats.MAX_LENGTH) {
            return 285;
        }
        int extraBits = 29 - Integer.numberOfLeadingZeros((length - 3) | 4);
        return 257 + 4 * extraBits + ((length - 3) >> extraBits);
    }

    /** Two symbols for each power of two. */
    private static int distanceSymbol(int distance) {
        int rest = distance - 1;
        int extraBits = rest < 256 ? LOG2[rest >> 1] : 7 + LOG2[rest >> 8];
        return 2 * extraBits + (rest >> extraBits);
    }

    private void put(int value, int count) {
        bits |= (value & 0xffffffffL) << bitCount;
        bitCount += count;
        if (bitCount >= Integer.SIZE) {
            spill();
        }
    }

    private void spill() {
        if (size == chunk.length) {
            out.accept(ByteBuffer.wrap(chunk));
            size = 0;
        }
        int word = (int) bits;
        chunk[size] = (byte) word;
        chunk[size + 1] = (byte) (word >> 8);
        chunk[size + 2] = (byte) (word >> 16);
        chunk[size + 3] = (byte) (word >> 24);
        size += Integer.BYTES;
        bits >>>= Integer.SIZE;
        bitCount -= Integer.SIZE;
    }
}

package dev.gpuvitals.exporter.page;

import dev.gpuvitals.exporter.text.internal.PageLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The stretches of a page's fixed text that repeat earlier fixed text, in order. Each place is an entry and an offset in
 * it, so they hold for every page with the same layout, however long its values are.
 */
final class Repeats {
    static final int MAX_LENGTH = 258;
    static final int MAX_DISTANCE = 32 << 10;

    private static final int MIN_LENGTH = Integer.BYTES;

    /** Bounds the memory: a page too large for this many keeps only its longer repeats. */
    private static final int MAX_REPEATS = 1 << 18;

    private static final int ENTRY = 0;
    private static final int OFFSET = 1;
    private static final int SOURCE_ENTRY = 2;
    private static final int SOURCE_OFFSET = 3;
    private static final int LENGTH = 4;
    private static final int FIELDS = 5;

    private final PageLayout layout;
    private int[] table = new int[FIELDS * 1024];
    private int size;

    Repeats(ByteBuffer page, PageLayout layout) {
        this.layout = layout;
        Search search = new Search(page);
        for (int entry = 0; entry < layout.size(); entry++) {
            search.scan(entry);
        }
    }

    int size() {
        return size;
    }

    /** In the layout's present page. */
    int start(int repeat) {
        return layout.start(table[FIELDS * repeat + ENTRY]) + table[FIELDS * repeat + OFFSET];
    }

    /** Where the earlier text starts. Values that have grown may have moved it out of reach. */
    int source(int repeat) {
        return layout.start(table[FIELDS * repeat + SOURCE_ENTRY]) + table[FIELDS * repeat + SOURCE_OFFSET];
    }

    int length(int repeat) {
        return table[FIELDS * repeat + LENGTH];
    }

    private void add(int entry, int start, int sourceEntry, int source, int length) {
        int at = FIELDS * size++;
        if (at == table.length) {
            table = Arrays.copyOf(table, FIELDS * (size + size / 2));
        }
        table[at + ENTRY] = entry;
        table[at + OFFSET] = start - layout.start(entry);
        table[at + SOURCE_ENTRY] = sourceEntry;
        table[at + SOURCE_OFFSET] = source - layout.start(sourceEntry);
        table[at + LENGTH] = length;
    }

    /** Greedy, over hash chains of the places that it has stopped at. Like lines are cut alike, so those are enough. */
    private final class Search {
        private static final int BITS = 12;
        private static final int MASK = (1 << BITS) - 1;
        private static final int MAX_TRIES = 16;

        /** Leaves room for values to grow. */
        private static final int REACH = MAX_DISTANCE - 1024;

        private final ByteBuffer page;
        private final int minLength;

        // Places are numbered from 1, and the rings hold the latest.
        private final int[] latestOfHash = new int[MASK + 1];
        private final int[] earlier = new int[MASK + 1];
        private final int[] positions = new int[MASK + 1];
        private final int[] entries = new int[MASK + 1];
        private int places;

        Search(ByteBuffer page) {
            this.page = page.duplicate().order(ByteOrder.LITTLE_ENDIAN);
            minLength = Math.max(MIN_LENGTH, page.limit() / MAX_REPEATS);
        }

        void scan(int entry) {
            int end = layout.fixedEnd(entry);
            for (int at = layout.start(entry); at + minLength <= end; ) {
                at += step(entry, at, Math.min(end - at, MAX_LENGTH));
            }
        }

        /** Tells how many bytes it has dealt with. */
        private int step(int entry, int at, int most) {
            int hash = (page.getInt(at) * 0x9E3779B1) >>> (Integer.SIZE - BITS);
            int best = 0;
            int bestLength = minLength - 1;
            int place = latestOfHash[hash];
            for (int tries = 0; tries < MAX_TRIES && place > 0 && places - place <= MASK; tries++) {
                int slot = place & MASK;
                int source = positions[slot];
                if (at - source > REACH || bestLength >= most) {
                    break;
                }
                if (page.get(source + bestLength) == page.get(at + bestLength)) {
                    int length = common(source, at, Math.min(most, layout.fixedEnd(entries[slot]) - source));
                    if (length > bestLength) {
                        best = slot;
                        bestLength = length;
                    }
                }
                place = earlier[slot];
            }
            boolean found = bestLength >= minLength;
            if (found) {
                add(entry, at, entries[best], positions[best], bestLength);
            }
            int slot = ++places & MASK;
            earlier[slot] = latestOfHash[hash];
            positions[slot] = at;
            entries[slot] = entry;
            latestOfHash[hash] = places;
            return found ? bestLength : 1;
        }

        private int common(int source, int at, int most) {
            int length = 0;
            for (; length + Long.BYTES <= most; length += Long.BYTES) {
                long difference = page.getLong(source + length) ^ page.getLong(at + length);
                if (difference != 0) {
                    return length + Long.numberOfTrailingZeros(difference) / Byte.SIZE;
                }
            }
            while (length < most && page.get(source + length) == page.get(at + length)) {
                length++;
            }
            return length;
        }
    }
}

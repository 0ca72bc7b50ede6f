package dev.gpuvitals.exporter.text.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where the entries of a page start, and whether the page differs from the one before in more than its values. An entry
 * is fixed text, such as a header or a series' name and labels, and then its value, if it has one. One thread at a time.
 */
public final class PageLayout {
    private static final int PARTS = 3;

    private byte[] @Nullable [] parts = new byte[PARTS * 256][];
    private int[] starts = new int[256];
    private int[] fixedLengths = new int[256];
    private int size;
    private int formerSize;
    private long version;

    /** Begins the next page. */
    public void reset() {
        if (size != formerSize) {
            version();
        }
        size = 0;
    }

    /** Adds an entry whose fixed text is made from these parts alone. They must never change. */
    public void add(int start, int fixedLength, byte[] first, byte @Nullable [] second, byte @Nullable [] third) {
        if (size == starts.length) {
            grow();
        }
        int at = PARTS * size;
        if (parts[at] != first || parts[at + 1] != second || parts[at + 2] != third) {
            replace(at, first);
            replace(at + 1, second);
            replace(at + 2, third);
            fixedLengths[size] = fixedLength;
        }
        starts[size++] = start;
    }

    /** The same for two pages only if they have the same entries with the same fixed text. Ask when a page is whole. */
    public long version() {
        if (size != formerSize) {
            Arrays.fill(parts, PARTS * size, parts.length, null);
            formerSize = size;
            version++;
        }
        return version;
    }

    public int size() {
        return size;
    }

    public int start(int entry) {
        return starts[entry];
    }

    /** Where the entry's value starts. */
    public int fixedEnd(int entry) {
        return starts[entry] + fixedLengths[entry];
    }

    private void replace(int at, byte @Nullable [] part) {
        if (!Arrays.equals(parts[at], part)) {
            version++;
        }
        parts[at] = part;
    }

    private void grow() {
        int capacity = size + size / 2;
        parts = Arrays.copyOf(parts, PARTS * capacity);
        starts = Arrays.copyOf(starts, capacity);
        fixedLengths = Arrays.copyOf(fixedLengths, capacity);
    }
}

package dev.gpuvitals.health.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Finds the few lines of a large log that may matter, without decoding the rest. Each marker has three pairs of
 * neighbouring bytes, so looking up every third pair in a table misses none.
 */
final class LogScanner {
    /** Of a longer line, only this much is read. */
    static final int MAX_LINE = 16 << 10;

    private static final int BUFFER = 256 << 10;

    /** The driver, a switch, "Linux version", and journalctl's "-- Boot" and "-- Reboot". */
    private static final List<byte[]> MARKERS = Stream.of("NVRM", "SXid", "ux v", "-- B", "-- R")
            .map(marker -> marker.getBytes(UTF_8))
            .toList();

    private final boolean[] pairs = new boolean[1 << 16];
    private final byte[] buffer = new byte[BUFFER];
    private final Consumer<String> lines;
    private long bytes;

    LogScanner(Consumer<String> lines) {
        this.lines = lines;
        for (byte[] marker : MARKERS) {
            for (int i = 0; i < 3; i++) {
                pairs[marker[i] << 8 | marker[i + 1]] = true;
            }
        }
    }

    /** How many bytes have been read. */
    long bytes() {
        return bytes;
    }

    /** Reads to the end. If reading fails, every line before the failure has been handed on. */
    void scan(InputStream in) throws IOException {
        int filled = 0;
        boolean overlong = false;
        try {
            for (int count; (count = in.read(buffer, filled, BUFFER - filled)) >= 0; ) {
                bytes += count;
                int from = overlong ? endOfLine(0, count) : 0;
                overlong &= from == count;
                int total = filled + count;
                int end = startOfLine(total, from);
                if (total - end > MAX_LINE) {
                    end = total;
                    overlong = true;
                }
                filled = 0;
                scanLines(from, end);
                filled = total - end;
                System.arraycopy(buffer, end, buffer, 0, filled);
            }
        } finally {
            scanLines(0, filled);
        }
    }

    private void scanLines(int from, int to) {
        for (int at = nextPair(from, to); at < to - 1; at = nextPair(at, to)) {
            if (!hasMarkerAround(at, from, to)) {
                at += 3;
                continue;
            }
            int start = startOfLine(at, from);
            at = endOfLine(at, to);
            lines.accept(new String(buffer, start, Math.min(at - start, MAX_LINE), UTF_8));
        }
    }

    private int nextPair(int from, int to) {
        byte[] text = buffer;
        boolean[] wanted = pairs;
        int at = from;
        while (at < to - 1 && !wanted[(text[at] & 0xff) << 8 | (text[at + 1] & 0xff)]) {
            at += 3;
        }
        return at;
    }

    private boolean hasMarkerAround(int at, int from, int to) {
        for (int start = Math.max(from, at - 2); start <= at && start + 4 <= to; start++) {
            for (int i = 0; i < MARKERS.size(); i++) {
                byte[] marker = MARKERS.get(i);
                if (buffer[start] == marker[0] && Arrays.equals(buffer, start, start + 4, marker, 0, 4)) {
                    return true;
                }
            }
        }
        return false;
    }

    private int startOfLine(int at, int limit) {
        int start = at;
        while (start > limit && !isBreak(buffer[start - 1])) {
            start--;
        }
        return start;
    }

    private int endOfLine(int at, int limit) {
        int end = at;
        while (end < limit && !isBreak(buffer[end])) {
            end++;
        }
        return end;
    }

    /** A crash leaves a run of zero bytes in a syslog, with no newline after it. */
    private static boolean isBreak(byte b) {
        return b == '\n' || b == '\r' || b == 0;
    }
}

package dev.gpuvitals.exporter.window;

import java.time.Duration;
import java.util.Arrays;

/**
 * The minimum, maximum, mean and count of the values in a sliding window, in constant memory. The window moves in
 * sixtieths, so a value stays for the window and at most one sixtieth more. Its owner guards it.
 */
final class SlidingStats {
    private static final int STEPS = 60;
    private static final int SLOTS = STEPS + 1;

    private final long stepNanos;
    private final double[] mins = new double[SLOTS];
    private final double[] maxes = new double[SLOTS];
    private final double[] sums = new double[SLOTS];
    private final long[] counts = new long[SLOTS];
    private int current;
    private long currentEnd;
    private boolean started;

    SlidingStats(Duration window) {
        stepNanos = Math.max(1, window.toNanos() / STEPS);
    }

    void add(double value, long nanos) {
        advanceTo(nanos);
        if (counts[current]++ == 0) {
            mins[current] = value;
            maxes[current] = value;
            sums[current] = value;
            return;
        }
        sums[current] += value;
        if (value < mins[current]) {
            mins[current] = value;
        } else if (value > maxes[current]) {
            maxes[current] = value;
        }
    }

    /** Forgets what has left the window. Call it before reading. */
    void advanceTo(long nanos) {
        if (!started || nanos - currentEnd > stepNanos * SLOTS) {
            started = true;
            currentEnd = nanos + stepNanos;
            Arrays.fill(counts, 0);
        }
        while (nanos - currentEnd >= 0) {
            currentEnd += stepNanos;
            current = (current + 1) % SLOTS;
            counts[current] = 0;
        }
    }

    long count() {
        long count = 0;
        for (long each : counts) {
            count += each;
        }
        return count;
    }

    double min() {
        double min = Double.POSITIVE_INFINITY;
        for (int slot = 0; slot < SLOTS; slot++) {
            min = counts[slot] > 0 && mins[slot] < min ? mins[slot] : min;
        }
        return min;
    }

    double max() {
        double max = Double.NEGATIVE_INFINITY;
        for (int slot = 0; slot < SLOTS; slot++) {
            max = counts[slot] > 0 && maxes[slot] > max ? maxes[slot] : max;
        }
        return max;
    }

    double mean() {
        double sum = 0;
        for (int slot = 0; slot < SLOTS; slot++) {
            sum += counts[slot] > 0 ? sums[slot] : 0;
        }
        return sum / count();
    }

    /** The maximum of each sixtieth, oldest first; NaN where it has no value. */
    double[] peaks() {
        double[] peaks = new double[SLOTS];
        for (int age = 0; age < SLOTS; age++) {
            int slot = (current + 1 + age) % SLOTS;
            peaks[age] = counts[slot] > 0 ? maxes[slot] : Double.NaN;
        }
        return peaks;
    }
}

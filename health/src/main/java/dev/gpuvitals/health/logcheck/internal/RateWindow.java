package dev.gpuvitals.health.logcheck.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Counts a rule's matches within its window, in bounded memory. Matches that lie within a 64th of the window share an
 * entry, dated by the first, so a count may be short by that part of the window and is never too high.
 *
 * @param entries pairs of a time in microseconds and a count, oldest first
 */
record RateWindow(Duration length, List<Long> entries) {
    private static final int PARTS = 64;

    RateWindow plus(long micros) {
        long window = TimeUnit.MICROSECONDS.convert(length);
        List<Long> kept = new ArrayList<>(entries.size() + 2);
        for (int i = 0; i + 1 < entries.size(); i += 2) {
            // A clock that was set back, or a saved log that is out of order, starts the count again.
            long age = micros - entries.get(i);
            if (age <= window && age >= -window / PARTS) {
                kept.add(entries.get(i));
                kept.add(entries.get(i + 1));
            }
        }
        int last = kept.size() - 2;
        if (last >= 0 && micros - kept.get(last) <= window / PARTS) {
            kept.set(last + 1, kept.get(last + 1) + 1);
        } else {
            kept.addAll(List.of(micros, 1L));
        }
        return new RateWindow(length, List.copyOf(kept));
    }

    long count() {
        long sum = 0;
        for (int i = 1; i < entries.size(); i += 2) {
            sum += entries.get(i);
        }
        return sum;
    }

    long oldest() {
        return entries.get(0);
    }
}

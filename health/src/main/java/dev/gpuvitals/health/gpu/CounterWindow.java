package dev.gpuvitals.health.gpu;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** How a counter has risen within a sliding window. One thread owns it. */
final class CounterWindow {
    private final Duration length;
    private final Deque<Rise> rises = new ArrayDeque<>();
    private @Nullable Duration lastAt;
    private long last;

    CounterWindow(Duration length) {
        this.length = length;
    }

    /** Takes a sample. A count that fell was reset, and a rise across a gap longer than the window has no date. */
    void add(Duration at, long count) {
        if (lastAt == null || count < last || at.minus(lastAt).compareTo(length) > 0) {
            rises.clear();
        } else if (count > last) {
            rises.add(new Rise(at, count - last));
        }
        rises.removeIf(rise -> at.minus(rise.at()).compareTo(length) >= 0);
        lastAt = at;
        last = count;
    }

    /** The number of samples that were higher than the one before. */
    int rises() {
        return rises.size();
    }

    long increase() {
        return rises.stream().mapToLong(Rise::by).sum();
    }

    private record Rise(Duration at, long by) {}
}

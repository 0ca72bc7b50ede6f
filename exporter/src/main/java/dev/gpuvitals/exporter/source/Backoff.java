package dev.gpuvitals.exporter.source;

import java.time.Duration;

/** The pause before the next worker, which doubles with each failure in a row. The supervisor's thread owns it. */
final class Backoff {
    private final Deadlines deadlines;
    private Duration next;

    Backoff(Deadlines deadlines) {
        this.deadlines = deadlines;
        next = deadlines.shortestPause();
    }

    Duration next() {
        Duration pause = next;
        Duration doubled = pause.multipliedBy(2);
        next = doubled.compareTo(deadlines.longestPause()) < 0 ? doubled : deadlines.longestPause();
        return pause;
    }

    void reset() {
        next = deadlines.shortestPause();
    }
}

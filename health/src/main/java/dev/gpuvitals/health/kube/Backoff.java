package dev.gpuvitals.health.kube;

import java.io.IOException;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** Pauses that double after each failure, with jitter so that a fleet does not return in step. For one thread. */
final class Backoff {
    private static final long FIRST = Duration.ofMillis(250).toNanos();

    private final long longest;
    private final RandomGenerator random;
    private long next = FIRST;

    Backoff(Duration longest, RandomGenerator random) {
        this.longest = longest.toNanos();
        this.random = random;
    }

    /** How many nanoseconds to wait after this failure. */
    long after(IOException failure) {
        long pause = random.nextLong(next / 2, next);
        next = Math.min(2 * next, longest);
        return failure instanceof RefusedException refusal
                ? pause + refusal.retryAfter().toNanos()
                : pause;
    }

    void reset() {
        next = FIRST;
    }
}

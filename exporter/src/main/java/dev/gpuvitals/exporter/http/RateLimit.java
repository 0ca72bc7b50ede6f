package dev.gpuvitals.exporter.http;

import dev.gpuvitals.exporter.input.YamlNode;
import java.time.Duration;

/** A token bucket for all clients together. The I/O thread owns it. */
final class RateLimit {
    static final RateLimit NONE = new RateLimit(Duration.ZERO, 0);

    private final long nanosPerToken;
    private final int burst;
    private double tokens;
    private boolean used;
    private long refilledAt;

    RateLimit(Duration interval, int burst) {
        this.nanosPerToken = interval.toNanos();
        this.burst = burst;
        this.tokens = burst;
    }

    static RateLimit read(YamlNode node) {
        node.allowing("interval", "burst");
        Duration interval = node.get("interval").duration().orElse(Duration.ZERO);
        int burst = node.get("burst").count().orElse(0);
        if (!interval.isZero() && burst == 0) {
            throw node.get("burst").error("must be at least 1, or every request would be refused");
        }
        return new RateLimit(interval, burst);
    }

    boolean allows(long nanoTime) {
        if (nanosPerToken == 0) {
            return true;
        }
        if (used) {
            tokens = Math.min(burst, tokens + (double) (nanoTime - refilledAt) / nanosPerToken);
        }
        used = true;
        refilledAt = nanoTime;
        if (tokens < 1) {
            return false;
        }
        tokens--;
        return true;
    }
}

package dev.gpuvitals.health.model;

import java.util.Locale;

/** A node's health in one word. */
public enum Verdict {
    HEALTHY(0),
    DEGRADED(1),
    UNHEALTHY(2),
    UNKNOWN(3);

    private final int exitCode;

    Verdict(int exitCode) {
        this.exitCode = exitCode;
    }

    /** The spelling in JSON. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** What {@code doctor} and {@code explain} exit with. */
    public int exitCode() {
        return exitCode;
    }
}

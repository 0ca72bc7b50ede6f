package dev.gpuvitals.health.model;

import java.util.Locale;

/**
 * How one check's last run ended.
 *
 * @param detail what it saw, why it was skipped, or what it could not read
 */
public record CheckSummary(String name, Result result, String detail) {

    /** The ways a check can end. */
    public enum Result {
        PASSED,
        FAILED,
        SKIPPED,
        UNKNOWN;

        /** The spelling in JSON and labels. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}

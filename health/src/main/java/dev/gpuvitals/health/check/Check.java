package dev.gpuvitals.health.check;

import dev.gpuvitals.health.model.ConditionType;
import java.io.IOException;
import java.time.Duration;

/**
 * A function from observations to findings. One scheduler runs them all, each under a deadline and never twice at
 * once, so a check may remember earlier rounds in plain fields.
 */
public interface Check {
    Spec spec();

    /** Evidence that cannot be read is thrown, and makes the check's condition Unknown. */
    Outcome run(Observation node) throws IOException;

    /** Whether one look can miss what it finds, so that {@code doctor} also takes a running agent's verdict. */
    default boolean judgesOverTime() {
        return false;
    }

    /**
     * How the scheduler treats a check.
     *
     * @param name the kebab-case word that users see and switch off
     * @param condition what turns Unknown while the check cannot see
     * @param period the time between runs in a running agent
     * @param grace how long a finding must stand before a running agent raises it
     */
    record Spec(String name, ConditionType condition, Duration period, Duration grace) {}
}

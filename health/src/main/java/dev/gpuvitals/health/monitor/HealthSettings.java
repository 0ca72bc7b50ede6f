package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.CheckSettings;
import dev.gpuvitals.health.model.Severity;
import java.util.Map;
import java.util.Set;

/**
 * The user's settings for the agent's and {@code doctor}'s checks.
 *
 * @param xidSeverities the user's own severity for some codes
 * @param disabledChecks names from {@link Checks#names}
 * @param kmsgDrill whether records written to the kernel log from user space count
 */
public record HealthSettings(
        CheckSettings checks, Map<Integer, Severity> xidSeverities, Set<String> disabledChecks, boolean kmsgDrill) {

    public static final HealthSettings DEFAULTS = new HealthSettings(CheckSettings.DEFAULTS, Map.of(), Set.of(), false);

    public HealthSettings {
        xidSeverities = Map.copyOf(xidSeverities);
        disabledChecks = Set.copyOf(disabledChecks);
    }
}

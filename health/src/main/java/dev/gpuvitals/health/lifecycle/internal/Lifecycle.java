package dev.gpuvitals.health.lifecycle.internal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.internal.Sighting;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.Clearing;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The standing findings of all checks, whether they poll, read a log, run a script or test. One thread owns it. */
public final class Lifecycle {
    private final Resolutions resolutions;
    private Map<String, CheckState> states = Map.of();

    public Lifecycle(Resolutions resolutions) {
        this.resolutions = resolutions;
    }

    /** Replaces the checks. The findings that the new states do not carry on end. */
    public void use(List<CheckState> checks) {
        findings().forEach(finding -> resolutions.note(finding.key(), Resolutions.RULE_GONE));
        Map<String, CheckState> next = new LinkedHashMap<>();
        checks.forEach(state -> next.put(state.spec().name(), state));
        states = next;
        findings().forEach(finding -> resolutions.forget(finding.key()));
    }

    public Optional<CheckState> find(String check) {
        return Optional.ofNullable(states.get(check));
    }

    public CheckState state(String check) {
        return requireNonNull(states.get(check), check);
    }

    public Collection<CheckState> states() {
        return states.values();
    }

    /** Raises and ends the findings that are due, and tells whether there were any. */
    public boolean settle(Moment now) {
        return !isQuiet() && Transitions.settle(states.values(), now);
    }

    /** Ends the findings that have outlived their time, and tells whether there were any. */
    public boolean expire(Moment now) {
        List<Finding> aged = new ArrayList<>();
        statesWithFindings().forEach(state -> aged.addAll(state.expire(now)));
        aged.forEach(finding -> resolutions.note(finding.key(), Resolutions.AGED));
        return !aged.isEmpty();
    }

    /**
     * Ends what waits for the operator's word, with what a log holds of its effects.
     *
     * @param shown the findings as the operator sees them
     * @return the keys of which at least a part ended
     */
    public Set<Finding.Key> clear(List<Finding> shown, Predicate<Finding> asked) {
        Set<Finding.Key> named = shown.stream().filter(asked).map(Finding::key).collect(Collectors.toSet());
        Set<Finding.Key> withEffects = shown.stream()
                .filter(finding -> named.contains(finding.key()) || named.contains(finding.cause()))
                .map(Finding::key)
                .collect(Collectors.toSet());
        Set<Finding.Key> ended = new HashSet<>();
        for (CheckState state : states.values()) {
            state.clear((state.readsLog() ? withEffects : named)::contains)
                    .forEach(finding -> ended.add(finding.key()));
        }
        ended.forEach(key -> resolutions.note(key, Resolutions.CLEARED));
        return ended;
    }

    /** Takes time in which the agent did not run off every grace. */
    public void discount(Duration lost) {
        states.values().forEach(state -> state.discount(lost));
    }

    public boolean allAnswered() {
        return states.values().stream().allMatch(CheckState::hasAnswered);
    }

    /** Whether some finding will end with time. */
    public boolean hasExpiring() {
        return !isQuiet() && sightings().anyMatch(seen -> seen.until() != Sighting.NEVER);
    }

    /**
     * Before diagnosis, those of the polled checks first. One that confirms a log's line names that as its cause, or if
     * both have one reason and subject, takes over its words and its cure.
     */
    public List<Finding> findings() {
        Map<Finding.Key, Finding> causes = new HashMap<>();
        Map<Finding.Key, Finding> words = new HashMap<>();
        sightings()
                .forEach(seen -> seen.explains()
                        .forEach(effect -> (effect.equals(seen.finding().key()) ? words : causes)
                                .putIfAbsent(effect, seen.finding())));
        return states.values().stream()
                .sorted(Comparator.comparing(CheckState::readsLog))
                .flatMap(state -> state.findings().stream())
                .map(finding -> finding.explainedAs(words.getOrDefault(finding.key(), finding)))
                .map(finding -> finding.isRootCause() && causes.containsKey(finding.key())
                        ? finding.effectOf(causes.get(finding.key()).key())
                        : finding)
                .toList();
    }

    /** The findings of each check that does not remember its own evidence, by its name. */
    public Map<String, List<Finding>> polled() {
        Map<String, List<Finding>> polled = new LinkedHashMap<>();
        states.forEach((name, state) -> {
            if (!state.readsLog()) {
                polled.put(name, state.findings());
            }
        });
        return polled;
    }

    /** The same, in which a check with no findings may be left out. */
    public Map<String, List<Finding>> raised() {
        return isQuiet() ? Map.of() : polled();
    }

    /**
     * What may confirm a log's line. Lines that need confirming are left out, or two could hold each other up. So are
     * notices and advisory warnings, which a tenant can cause.
     */
    public List<Finding> witnesses() {
        return statesWithFindings()
                .flatMap(state -> state.sightings().stream()
                        .filter(seen -> !state.readsLog() || seen.finding().clearing() != Clearing.WHEN_GONE))
                .filter(seen -> seen.explains().isEmpty() && seen.finding().severity() != Severity.INFO)
                .map(Sighting::finding)
                .filter(finding -> !finding.isAdvisory())
                .toList();
    }

    /** For each line that needs confirming, the findings that confirm it. */
    public Map<Finding.Key, Set<Finding.Key>> confirmations() {
        return sightings()
                .filter(seen -> !seen.explains().isEmpty())
                .collect(Collectors.groupingBy(
                        seen -> seen.finding().key(),
                        Collectors.flatMapping(seen -> seen.explains().stream(), Collectors.toSet())));
    }

    /** When each polled finding that clears with time will end, in microseconds since boot. */
    public Map<Finding.Key, Long> expiries() {
        return states.values().stream()
                .filter(state -> !state.readsLog())
                .flatMap(state -> state.sightings().stream())
                .filter(seen -> seen.until() != Sighting.NEVER)
                .collect(Collectors.toMap(seen -> seen.finding().key(), Sighting::until, Math::max));
    }

    private boolean isQuiet() {
        for (CheckState state : states.values()) {
            if (!state.isQuiet()) {
                return false;
            }
        }
        return true;
    }

    private Stream<Sighting> sightings() {
        return statesWithFindings().flatMap(state -> state.sightings().stream());
    }

    private Stream<CheckState> statesWithFindings() {
        return states.values().stream().filter(state -> !state.isQuiet());
    }
}

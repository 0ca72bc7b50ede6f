package dev.gpuvitals.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns one check's answers into findings that stand: raised once they have lasted for the grace, cleared once they have
 * stayed away, and kept while the check cannot see. {@link Turnover} picks the moment of each. One thread owns it.
 */
final class CheckState {
    /** How long a finding must stay away. It grows for one that keeps coming back. */
    static final Duration FIRST_HOLD = Duration.ofSeconds(3);

    static final Duration LONGEST_HOLD = Duration.ofMinutes(3);
    private static final Duration RELAPSE = Duration.ofMinutes(2);

    private final Check.Spec spec;
    private final Duration grace;
    private final Map<Finding.Key, Suspect> waiting = new LinkedHashMap<>();
    private final Map<Finding.Key, Standing> standing = new LinkedHashMap<>();
    private final Map<Finding.Key, Standing> cleared = new HashMap<>();
    private @Nullable Outcome last;
    private long answeredAt = Long.MIN_VALUE;
    private boolean hasPassed;

    CheckState(Check.Spec spec, Duration grace, List<Finding> restored) {
        this.spec = spec;
        this.grace = grace;
        restored.forEach(finding -> standing.put(finding.key(), new Standing(finding, FIRST_HOLD, null)));
    }

    Check.Spec spec() {
        return spec;
    }

    /** Takes one answer, and tells whether anything that others can see may have changed. */
    boolean accept(Outcome outcome, Moment now) {
        boolean same = outcome.equals(last) && !isUnsettled();
        last = outcome;
        answeredAt = now.micros();
        if (outcome instanceof Outcome.Unknown) {
            waiting.clear();
            standing.replaceAll((key, held) -> held.awaySince(null));
            return !same;
        }
        List<Finding> seen = outcome instanceof Outcome.Failed failed ? failed.findings() : List.of();
        hasPassed |= seen.isEmpty();
        Set<Finding.Key> present = seen.stream().map(Finding::key).collect(Collectors.toSet());
        waiting.keySet().retainAll(present);
        cleared.values().removeIf(gone -> gone.awayFor(now).compareTo(RELAPSE.plus(gone.hold())) > 0);
        seen.forEach(finding -> see(finding, now));
        standing.replaceAll((key, held) -> present.contains(key) || held.away() != null ? held : held.awaySince(now));
        return !same;
    }

    /** Takes time in which the agent did not run off the grace, since nobody saw that the findings lasted. */
    void discount(Duration lost) {
        waiting.replaceAll((key, suspect) -> new Suspect(
                suspect.finding(),
                suspect.first().plus(lost),
                suspect.ripe() == null ? null : suspect.ripe().plus(lost)));
    }

    /** What the check sees that does not stand yet. */
    List<Suspect> suspects() {
        return List.copyOf(waiting.values());
    }

    void raise(Finding.Key key) {
        Standing before = cleared.remove(key);
        Duration hold = before == null
                ? FIRST_HOLD
                : Collections.min(List.of(before.hold().multipliedBy(4), LONGEST_HOLD));
        standing.put(key, new Standing(requireNonNull(waiting.remove(key)).finding(), hold, null));
    }

    /** The standing findings that the check no longer sees. */
    List<Finding> leaving() {
        return standing.values().stream()
                .filter(held -> held.away() != null)
                .map(Standing::finding)
                .toList();
    }

    /** Whether one of those was still away at the end of its hold. */
    boolean hasStayedAway(Finding.Key key) {
        Standing held = requireNonNull(standing.get(key));
        return answeredAt >= requireNonNull(held.away()).plus(held.hold()).micros();
    }

    void release(Finding.Key key) {
        cleared.put(key, requireNonNull(standing.remove(key)));
    }

    /** Whether it can see, but has not looked since a moment. */
    boolean owesAnswerSince(Moment moment) {
        return answeredAt < moment.micros() && !(last instanceof Outcome.Unknown);
    }

    List<Finding> findings() {
        return standing.values().stream().map(Standing::finding).toList();
    }

    /** Whether a finding is on its way in or out, so that the check should run again soon. */
    boolean isUnsettled() {
        return !waiting.isEmpty() || standing.values().stream().anyMatch(held -> held.away() != null);
    }

    boolean hasAnswered() {
        return last != null;
    }

    /** Why nothing can be said about what this check looks at. */
    Optional<String> blindness() {
        if (last == null) {
            return Optional.of("it has not run yet");
        }
        if (last instanceof Outcome.Unknown unknown) {
            return Optional.of(unknown.why());
        }
        return hasPassed || waiting.isEmpty() ? Optional.empty() : Optional.of(suspicion());
    }

    /** Drops findings on the operator's word. Until the check has run again, nothing is known. */
    void drop(Predicate<Finding.Key> which) {
        if (standing.keySet().removeIf(which)) {
            last = null;
            hasPassed = false;
        }
    }

    CheckSummary summary() {
        Optional<String> blind = blindness();
        if (blind.isPresent()) {
            return new CheckSummary(spec.name(), CheckSummary.Result.UNKNOWN, blind.get());
        }
        if (!standing.isEmpty()) {
            return new CheckSummary(spec.name(), CheckSummary.Result.FAILED, reasons(standing.keySet()));
        }
        if (last instanceof Outcome.Skipped skipped) {
            return new CheckSummary(spec.name(), CheckSummary.Result.SKIPPED, skipped.why());
        }
        String detail = last instanceof Outcome.Passed passed ? passed.detail() : suspicion();
        return new CheckSummary(spec.name(), CheckSummary.Result.PASSED, detail);
    }

    static String reasons(Collection<Finding.Key> keys) {
        return keys.stream().map(key -> key.reason().label()).distinct().collect(Collectors.joining(", "));
    }

    private String suspicion() {
        return "waiting to see whether " + reasons(waiting.keySet()) + " lasts";
    }

    private void see(Finding finding, Moment now) {
        Finding.Key key = finding.key();
        Standing held = standing.get(key);
        if (held != null) {
            standing.put(key, new Standing(finding.withSince(held.finding().since()), held.hold(), null));
            return;
        }
        Suspect known = waiting.getOrDefault(key, new Suspect(finding, now, null));
        Moment first = known.first();
        Moment ripe = known.ripe() == null && now.since(first).compareTo(grace) >= 0 ? now : known.ripe();
        Instant since = Collections.min(List.of(finding.since(), first.wall()));
        waiting.put(key, new Suspect(finding.withSince(since), first, ripe));
    }

    /**
     * A finding on its way in.
     *
     * @param ripe when it had lasted for the grace
     */
    record Suspect(Finding finding, Moment first, @Nullable Moment ripe) {}

    private record Standing(
            Finding finding, Duration hold, @Nullable Moment away) {
        Standing awaySince(@Nullable Moment moment) {
            return new Standing(finding, hold, moment);
        }

        Duration awayFor(Moment now) {
            return away == null ? Duration.ZERO : now.since(away);
        }
    }
}

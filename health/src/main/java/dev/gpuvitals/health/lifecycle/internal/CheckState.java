package dev.gpuvitals.health.lifecycle.internal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.internal.Sighting;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Clearing;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The findings of one check. One is raised once it has lasted for the grace, and kept while the check cannot see. It
 * ends as its {@link Clearing} says. {@link Transitions} picks the moment of each change. One thread owns it.
 */
public final class CheckState {
    /** How long a finding must stay away. It grows for one that keeps coming back. */
    public static final Duration FIRST_HOLD = Duration.ofSeconds(3);

    /** The detail in the summary of a check that has yet to give its first answer. */
    public static final String NOT_RUN = "it has not run yet";

    static final Duration LONGEST_HOLD = Duration.ofMinutes(3);
    private static final Duration RELAPSE = Duration.ofMinutes(2);

    private final Check.Spec spec;
    private final Duration grace;
    private final Predicate<Sighting> forget;
    private final Map<Object, Suspect> waiting = new LinkedHashMap<>();
    private final Map<Object, Standing> standing = new LinkedHashMap<>();
    private final Map<Object, Standing> cleared = new HashMap<>();
    private @Nullable Outcome last;
    private long answeredAt = Long.MIN_VALUE;
    private boolean hasPassed;

    /**
     * Starts with what stood before a restart or a reload.
     *
     * @param forget asks the check to drop the evidence of a sighting, and tells whether it did
     */
    public CheckState(Check.Spec spec, Duration grace, List<Sighting> restored, Predicate<Sighting> forget) {
        this.spec = spec;
        this.grace = grace;
        this.forget = forget;
        restored.forEach(seen -> standing.put(seen.id(), new Standing(seen, firstHold(), null)));
    }

    /** A finding that a run of a check has just seen. */
    public static Sighting sighting(Check.Spec check, Finding finding, Moment now) {
        long until = finding.clearing() == Clearing.WITH_TIME
                ? now.plus(check.life()).micros()
                : Sighting.NEVER;
        return new Sighting(finding.key(), finding, until);
    }

    public Check.Spec spec() {
        return spec;
    }

    /** Takes the answer of one run, and tells whether anything that others can see may have changed. */
    public boolean accept(Outcome outcome, Moment now) {
        boolean same = outcome.equals(last) && !isUnsettled();
        last = outcome;
        answeredAt = now.micros();
        if (same && isQuiet() && cleared.isEmpty() && !(outcome instanceof Outcome.Failed)) {
            return false;
        }
        if (outcome instanceof Outcome.Unknown) {
            waiting.clear();
            standing.replaceAll((id, held) -> held.awaySince(null));
            return !same;
        }
        List<Finding> seen = outcome instanceof Outcome.Failed failed ? failed.findings() : List.of();
        hasPassed |= seen.isEmpty();
        Set<Object> present = seen.stream().map(Finding::key).collect(Collectors.toSet());
        waiting.keySet().retainAll(present);
        cleared.values().removeIf(gone -> gone.awayFor(now).compareTo(RELAPSE.plus(gone.hold())) > 0);
        seen.forEach(finding -> see(finding, now));
        standing.replaceAll((id, held) -> present.contains(id) || held.away() != null ? held : held.awaySince(now));
        return !same;
    }

    /**
     * The same for a log's check, which remembers its evidence. What it lists has happened, and what it no longer lists
     * was proven over, so neither waits. That holds even while it cannot read the log.
     */
    public boolean accept(Outcome reading, List<Sighting> remembered, Moment now) {
        boolean same = reading.equals(last) && remembered.equals(sightings());
        last = reading;
        answeredAt = now.micros();
        standing.clear();
        remembered.forEach(seen -> standing.put(seen.id(), new Standing(seen, Duration.ZERO, null)));
        return !same;
    }

    public List<Sighting> sightings() {
        return isQuiet()
                ? List.of()
                : standing.values().stream().map(Standing::seen).toList();
    }

    public List<Finding> findings() {
        return isQuiet()
                ? List.of()
                : standing.values().stream().map(Standing::finding).distinct().toList();
    }

    /** Whether no finding stands or waits. Most checks are quiet in most rounds, and must then cost next to nothing. */
    public boolean isQuiet() {
        return standing.isEmpty() && waiting.isEmpty();
    }

    /** Whether a finding is on its way in or out, so that the check should run again soon. */
    public boolean isUnsettled() {
        return !waiting.isEmpty() || !leaving().isEmpty();
    }

    /** Whether a finding's grace ended at this moment. */
    public boolean hasRipened(Moment now) {
        return !isQuiet() && waiting.values().stream().anyMatch(suspect -> now.equals(suspect.ripe()));
    }

    /** The standing findings that end because the check no longer sees them. */
    public List<Finding> leaving() {
        return isQuiet()
                ? List.of()
                : standing.values().stream()
                        .filter(Standing::isLeaving)
                        .map(Standing::finding)
                        .toList();
    }

    public boolean hasAnswered() {
        return last != null;
    }

    /** Why nothing can be said about what this check looks at. */
    public Optional<String> blindness() {
        if (last == null) {
            return Optional.of(NOT_RUN);
        }
        if (last instanceof Outcome.Unknown unknown) {
            return Optional.of(unknown.why());
        }
        return hasPassed || waiting.isEmpty() ? Optional.empty() : Optional.of(suspicion());
    }

    public CheckSummary summary() {
        Optional<String> blind = blindness();
        if (blind.isPresent()) {
            return new CheckSummary(spec.name(), CheckSummary.Result.UNKNOWN, blind.get());
        }
        // A log is full of notices, and they fail nothing.
        List<Finding> faults = findings().stream()
                .filter(finding -> !readsLog() || finding.severity() != Severity.INFO)
                .toList();
        if (!faults.isEmpty()) {
            return new CheckSummary(spec.name(), CheckSummary.Result.FAILED, reasons(faults.stream()));
        }
        if (last instanceof Outcome.Skipped skipped) {
            return new CheckSummary(spec.name(), CheckSummary.Result.SKIPPED, skipped.why());
        }
        String detail = last instanceof Outcome.Passed passed ? passed.detail() : suspicion();
        return new CheckSummary(spec.name(), CheckSummary.Result.PASSED, detail);
    }

    boolean readsLog() {
        return spec.trigger() == Check.Trigger.LOG;
    }

    /** Takes time in which the agent did not run off the grace, since nobody saw that the findings lasted. */
    void discount(Duration lost) {
        waiting.replaceAll((id, suspect) -> new Suspect(
                suspect.seen(),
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
                ? firstHold()
                : Collections.min(List.of(before.hold().multipliedBy(4), LONGEST_HOLD));
        standing.put(key, new Standing(requireNonNull(waiting.remove(key)).seen(), hold, null));
    }

    /** Whether one that is leaving was still away at the end of its hold. */
    boolean hasStayedAway(Finding.Key key) {
        Standing held = requireNonNull(standing.get(key));
        return answeredAt >= requireNonNull(held.away()).plus(held.hold()).micros();
    }

    void release(Finding.Key key) {
        cleared.put(key, requireNonNull(standing.remove(key)));
    }

    /** Whether it can see and could look at once, but has not looked since a moment. */
    boolean owesAnswerSince(Moment moment) {
        return spec.trigger().canHurry() && answeredAt < moment.micros() && !(last instanceof Outcome.Unknown);
    }

    /** Ends what has outlived its time. Before the first answer, live evidence may still extend that. */
    List<Finding> expire(Moment now) {
        List<Sighting> aged = sightings().stream()
                .filter(seen -> hasAnswered() && seen.until() <= now.micros())
                .toList();
        aged.forEach(seen -> {
            standing.remove(seen.id());
            var unused = forget.test(seen);
        });
        return aged.stream().map(Sighting::finding).toList();
    }

    /**
     * Ends findings on the operator's word: those whose evidence the check forgets, those that are only latched, and
     * those that stand because the check cannot see. One that the check still sees stays.
     */
    List<Finding> clear(Predicate<Finding.Key> asked) {
        boolean blind = !readsLog() && blindness().isPresent();
        List<Finding> ended = new ArrayList<>();
        for (Standing held : List.copyOf(standing.values())) {
            boolean latched = held.away() != null && !held.isLeaving();
            if (asked.test(held.finding().key()) && (forget.test(held.seen()) || blind || latched)) {
                standing.remove(held.seen().id());
                ended.add(held.finding());
                // Until the check has run again, nothing is known.
                last = readsLog() || latched ? last : null;
                hasPassed &= last != null;
            }
        }
        return ended;
    }

    /** A check that cannot be run again soon has only its next run to go by. */
    private Duration firstHold() {
        return spec.trigger().canHurry() ? FIRST_HOLD : Duration.ZERO;
    }

    private static String reasons(Stream<Finding> findings) {
        return findings.map(Finding::reasonName).distinct().collect(Collectors.joining(", "));
    }

    private String suspicion() {
        return "waiting to see whether " + reasons(waiting.values().stream().map(Suspect::finding)) + " lasts";
    }

    private boolean outgrows(Finding seen, Finding held) {
        return !grace.isZero() && replacesNotice(seen, held);
    }

    private static boolean replacesNotice(Finding seen, Finding held) {
        return held.severity() == Severity.INFO && seen.severity() != Severity.INFO;
    }

    private void see(Finding finding, Moment now) {
        Finding.Key key = finding.key();
        Standing held = standing.get(key);
        // A tenant can keep a notice standing, so the fault that takes its place must still last for the grace.
        if (held != null && !outgrows(finding, held.finding())) {
            waiting.remove(key);
            Finding dated = replacesNotice(finding, held.finding())
                    ? finding
                    : finding.withSince(held.finding().since());
            standing.put(key, new Standing(sighting(spec, dated, now), held.hold(), null));
            return;
        }
        standing.computeIfPresent(key, (id, notice) -> notice.awaySince(null));
        Suspect known = waiting.get(key);
        Moment first = known == null ? now : known.first();
        Moment ripe = known == null ? null : known.ripe();
        if (ripe == null && now.since(first).compareTo(grace) >= 0) {
            ripe = now;
        }
        Instant since = Collections.min(List.of(finding.since(), first.wall()));
        waiting.put(key, new Suspect(sighting(spec, finding.withSince(since), now), first, ripe));
    }

    /**
     * A finding on its way in.
     *
     * @param ripe when it had lasted for the grace
     */
    record Suspect(Sighting seen, Moment first, @Nullable Moment ripe) {
        Finding finding() {
            return seen.finding();
        }
    }

    /**
     * A finding that has been raised.
     *
     * @param away since when the check has not seen it
     */
    private record Standing(
            Sighting seen, Duration hold, @Nullable Moment away) {
        Finding finding() {
            return seen.finding();
        }

        boolean isLeaving() {
            return away != null && finding().clearing() == Clearing.WHEN_GONE;
        }

        Standing awaySince(@Nullable Moment moment) {
            return new Standing(seen, hold, moment);
        }

        Duration awayFor(Moment now) {
            return away == null ? Duration.ZERO : now.since(away);
        }
    }
}

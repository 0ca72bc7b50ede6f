package dev.gpuvitals.health.lifecycle.internal;

import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Silence;
import dev.gpuvitals.health.model.internal.SilenceLimits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The silences in force: those set by command, and those last seen on the Node. One thread owns it. */
public final class Silences {
    /** Of those set by command. */
    public static final int MAX = SilenceLimits.MAX_COUNT;

    private final List<Silence> all;

    public Silences(List<Silence> saved) {
        all = new ArrayList<>(saved);
    }

    public List<Silence> all() {
        return List.copyOf(all);
    }

    /** Replaces an earlier one for the same reason and subject, and refuses one past {@link #MAX}. */
    public Silence add(Silence silence) {
        all.removeIf(silence::hasSameTarget);
        if (all.stream().filter(Silences::isByCommand).count() >= MAX) {
            throw new IllegalArgumentException(MAX + " silences are in force already; lift one first");
        }
        all.add(silence);
        return silence;
    }

    /** Lifts those of a reason that were set by command: the one for a subject, or with none named, all. */
    public List<Silence> lift(String reason, Optional<String> subject) {
        List<Silence> lifted = all.stream()
                .filter(silence -> isByCommand(silence)
                        && silence.reason().equals(reason)
                        && subject.map(word -> word.equalsIgnoreCase(silence.subject()))
                                .orElse(true))
                .toList();
        all.removeAll(lifted);
        return lifted;
    }

    /**
     * Drops those that have ended, and tells whether anything changed.
     *
     * @param annotated empty while the Node has not been read, so that a restart does not lift them for a moment
     */
    public boolean update(Optional<List<Silence>> annotated, Instant now) {
        if (all.isEmpty() && annotated.orElse(List.of()).isEmpty()) {
            return false;
        }
        List<Silence> before = all();
        annotated.ifPresent(onNode -> {
            all.removeIf(silence -> !isByCommand(silence));
            all.addAll(0, onNode);
        });
        all.removeIf(silence -> !silence.until().isAfter(now));
        return !all.equals(before);
    }

    /**
     * The findings with their silences. A line that only silenced findings confirm shares their silence, or whoever can
     * write the line could raise a condition through it.
     */
    public List<Finding> mark(List<Finding> findings, Map<Finding.Key, Set<Finding.Key>> confirmations) {
        List<Finding> marked = findings.stream().map(this::mark).toList();
        return marked.stream()
                .map(line -> {
                    Set<Finding.Key> keys = confirmations.getOrDefault(line.key(), Set.of());
                    if (keys.isEmpty() || line.silence() != null) {
                        return line;
                    }
                    List<Finding> witnesses = marked.stream()
                            .filter(other -> keys.contains(other.key()))
                            .toList();
                    boolean covered =
                            !witnesses.isEmpty() && witnesses.stream().allMatch(other -> other.silence() != null);
                    return covered ? line.withSilence(witnesses.get(0).silence()) : line;
                })
                .toList();
    }

    /** The finding with the silence that covers it longest, if any does. */
    private Finding mark(Finding finding) {
        return finding.withSilence(all.stream()
                .filter(silence -> silence.covers(finding))
                .max(Comparator.comparing(Silence::until))
                .orElse(null));
    }

    private static boolean isByCommand(Silence silence) {
        return silence.origin() == Silence.Origin.COMMAND;
    }
}

package dev.gpuvitals.health.runtime;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What a runtime's systemd unit has logged.
 *
 * @param failures the runs that ended badly, oldest first
 * @param startedSince whether a start succeeded after the last of them
 * @param starts containerd's start-up lines, oldest first
 * @param authentic whether it comes from the journal, which knows who sent a line. Anyone can send syslog any tag.
 */
record UnitHistory(List<Failure> failures, boolean startedSince, List<Start> starts, boolean authentic) {
    static final UnitHistory NONE = new UnitHistory(List.of(), false, List.of(), false);

    /** Failures further apart than this are not one loop. systemd's default time-outs make a round of 3 minutes. */
    static final Duration MAX_GAP = Duration.ofMinutes(10);

    /** containerd logs its version within this of its start. */
    private static final Duration START_UP = Duration.ofSeconds(30);

    /** A process's start and a line's date are known only to the second. */
    static final Duration SLACK = Duration.ofSeconds(2);

    UnitHistory fromJournal() {
        return new UnitHistory(failures, startedSince, starts, true);
    }

    /** The version that a daemon logged as it started, which a later line cannot change. With no daemon, the last. */
    Optional<String> version(Optional<Instant> daemonStarted) {
        Optional<Start> own = daemonStarted.flatMap(started -> starts.stream()
                .filter(line ->
                        !line.at().isBefore(started.minus(SLACK)) && line.at().isBefore(started.plus(START_UP)))
                .findFirst());
        return own.or(() -> starts.stream()
                        .filter(line -> authentic || daemonStarted.isEmpty())
                        .reduce((earlier, later) -> later))
                .map(Start::version);
    }

    /** The last run of failures that follow each other closely. */
    List<Failure> streak() {
        int first = failures.size() - 1;
        while (first > 0 && gapBefore(first).compareTo(MAX_GAP) <= 0) {
            first--;
        }
        return failures.subList(Math.max(0, first), failures.size());
    }

    Duration longestGapInStreak() {
        return IntStream.range(failures.size() - streak().size() + 1, failures.size())
                .mapToObj(this::gapBefore)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private Duration gapBefore(int index) {
        return Duration.between(
                failures.get(index - 1).at(), failures.get(index).at());
    }

    /**
     * One run that ended badly.
     *
     * @param began its first line, or its end where it logged none
     * @param how systemd's words
     * @param lastLine the daemon's last words; empty if it logged none
     */
    record Failure(Instant began, Instant at, boolean timedOut, String how, String lastLine) {}

    record Start(Instant at, String version) {}
}

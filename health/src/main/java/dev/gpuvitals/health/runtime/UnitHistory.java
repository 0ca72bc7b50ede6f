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
 * @param version from containerd's last start-up line
 */
record UnitHistory(List<Failure> failures, boolean startedSince, Optional<String> version) {
    static final UnitHistory NONE = new UnitHistory(List.of(), false, Optional.empty());

    /** Failures further apart than this are not one loop. systemd's default time-outs make a round of 3 minutes. */
    static final Duration MAX_GAP = Duration.ofMinutes(10);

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
}

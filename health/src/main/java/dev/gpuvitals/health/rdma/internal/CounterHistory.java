package dev.gpuvitals.health.rdma.internal;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.internal.CounterWindow;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Clearing;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.topology.internal.Link;
import dev.gpuvitals.health.topology.internal.NodeTopology.Assigned;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How one rail's counters have risen. It gives a finding only in a round in which they rose again, and the finding then
 * clears with time. So it outlives a restart, and {@code clear} ends it after a repair.
 */
final class CounterHistory {
    /** As in the log's rows. Reseating a cable or resetting a switch costs a link or two. */
    static final int FLAPS = 3;

    static final Duration FLAP_WINDOW = Duration.ofMinutes(30);

    private static final Duration WINDOW = Duration.ofMinutes(10);

    /** A link counts errors in bursts as it fails and trains, which say nothing about it once it is up. */
    private static final Duration TRAINING = Duration.ofSeconds(30);

    private final Map<RailCounter, CounterWindow> windows = new HashMap<>();
    private final CounterWindow downs = new CounterWindow(FLAP_WINDOW);
    private Map<RailCounter, Long> before = Map.of();
    private long seenBefore = -1;
    private long countedDrops;
    private Instant quietUntil = Instant.EPOCH;

    /** {@code seenDrops} counts the losses of link that were seen in its state. */
    List<Finding> judge(Observation node, Assigned rail, Map<RailCounter, Long> counts, long seenDrops) {
        Duration at = Duration.between(Instant.EPOCH, node.now());
        long drops = newDrops(counts, seenDrops);
        countedDrops += drops;
        downs.add(at, countedDrops);
        List<Finding> findings = new ArrayList<>();
        if (drops > 0 && downs.increase() >= FLAPS) {
            findings.add(flapping(node, rail));
        }
        if (drops > 0 || rail.link().state() != Link.State.ACTIVE) {
            quietUntil = node.now().plus(TRAINING);
        }
        if (node.now().isBefore(quietUntil)) {
            windows.clear();
        }
        List<Finding> errors = new ArrayList<>();
        counts.forEach((counter, count) -> {
            if (counter.isJudged()) {
                CounterWindow window = windows.computeIfAbsent(counter, absent -> new CounterWindow(WINDOW));
                window.add(at, count);
                if (count > before.getOrDefault(counter, count)) {
                    judge(node, rail, counter, window, count == counter.full()).ifPresent(errors::add);
                }
            }
        });
        errors.stream()
                .max(Comparator.comparing(Finding::severity).thenComparing(finding -> !finding.isAdvisory()))
                .ifPresent(findings::add);
        before = counts;
        seenBefore = seenDrops;
        return findings;
    }

    /** By the port's own counter, which misses none. Where that has never moved or is full, by what was seen. */
    private long newDrops(Map<RailCounter, Long> counts, long seenDrops) {
        for (Map.Entry<RailCounter, Long> entry : counts.entrySet()) {
            long earlier = before.getOrDefault(entry.getKey(), entry.getValue());
            if (entry.getKey().name().equals(RailCounter.LINK_DOWNED)
                    && entry.getValue() > 0
                    && earlier != entry.getKey().full()) {
                return Math.max(0, entry.getValue() - earlier);
            }
        }
        return seenBefore < 0 ? 0 : seenDrops - seenBefore;
    }

    private Finding flapping(Observation node, Assigned rail) {
        String count = downs.increase() + " times in " + FLAP_WINDOW.toMinutes() + " minutes";
        return RdmaChecks.finding(
                        RdmaChecks.FLAPPING,
                        Severity.CRITICAL,
                        node,
                        rail.subject(),
                        rail.describe() + ", is flapping: it lost its link " + count,
                        List.of(rail.port().folder() + " went down " + count),
                        cable(rail))
                .withClearing(Clearing.WITH_TIME);
    }

    /** One burst is no rate, unless it has filled the counter, which then cannot show a second. */
    private static Optional<Finding> judge(
            Observation node, Assigned rail, RailCounter counter, CounterWindow window, boolean full) {
        if (window.increase() < counter.warning() || (window.rises() < 2 && !full)) {
            return Optional.empty();
        }
        boolean critical = window.increase() >= counter.critical() && window.rises() >= (full ? 2 : 3);
        String rise = counter.name() + " rose by " + window.increase() + " within " + WINDOW.toMinutes() + " minutes"
                + (full ? ", to its limit" : "");
        Finding finding = RdmaChecks.finding(
                        RdmaChecks.ERRORS,
                        critical ? Severity.CRITICAL : Severity.WARNING,
                        node,
                        rail.subject(),
                        rail.describe() + ", counts errors: " + rise,
                        List.of(rise + ", in " + window.rises() + " samples of " + counter.file()),
                        "")
                .withClearing(Clearing.WITH_TIME);
        return Optional.of(
                counter.blamesLink()
                        ? finding.withRemedy(Action.INSPECT_HARDWARE, cable(rail))
                        : finding.withRemedy(
                                        Action.NONE,
                                        "Congestion, a failed peer or a job that was killed can cause this. If only"
                                                + " this rail shows it under several jobs, have its path checked.")
                                .asAdvisory());
    }

    private static String cable(Assigned rail) {
        return "Have the cable or transceiver cleaned, reseated or replaced, and check the switch's port. `mlxlink -d "
                + rail.port().device() + " -c` shows the bit error rate on NVIDIA's NICs. Then run `gpu-vitals clear`.";
    }
}

package dev.gpuvitals.health.ledger.internal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.model.Clearing;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.terminal.internal.TimeText;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * When a GPU is a repeat offender: from so many faults within the window, until a whole window has passed without one.
 *
 * @param faults 0 turns the rule off
 */
public record RepeatRule(int faults, Duration window, Severity severity) {
    public static final RepeatRule DEFAULT = new RepeatRule(3, Duration.ofDays(30), Severity.WARNING);

    /** A GPU's page always has room for so many. */
    public static final int MAX_FAULTS = 20;

    /** The faults within the window that are held against a GPU. */
    public long recentFaults(GpuRecord gpu, Instant now) {
        return held(gpu).stream()
                .filter(fault -> isWithinWindow(fault.at(), now))
                .count();
    }

    /** When it ceases to be a repeat offender if it fails no more; empty if it is none. */
    public Optional<Instant> until(GpuRecord gpu, Instant now) {
        return offence(gpu, now).stream()
                .reduce((earlier, later) -> later)
                .map(last -> last.at().plus(window));
    }

    public String windowText() {
        return TimeText.length(window);
    }

    Optional<Finding> finding(GpuRecord gpu, Instant now) {
        List<GpuEvent> offence = offence(gpu, now);
        if (offence.isEmpty()) {
            return Optional.empty();
        }
        Instant last = offence.get(offence.size() - 1).at();
        Duration span = Duration.between(offence.get(0).at(), last);
        String message = "GPU " + gpu.slot() + " has had " + offence.size() + " critical hardware fault"
                + (offence.size() == 1 ? "" : "s") + " within "
                + (span.compareTo(window) <= 0 ? windowText() : TimeText.length(span.plusDays(1)));
        List<String> evidence = offence.stream()
                .map(fault -> TimeText.of(fault.at()) + ": "
                        + requireNonNull(fault.fault()).title())
                .toList();
        String remedy = "Have the GPU reseated or replaced; `gpu-vitals rma "
                + gpu.identity().shortName() + "` writes the vendor's report. This ends with a swap, at "
                + TimeText.of(last.plus(window)) + " if it fails no more, or with `gpu-vitals clear RepeatOffender "
                + gpu.slot() + "`.";
        return Optional.of(LaterReasons.finding(
                        LaterReasons.REPEAT_OFFENDER,
                        severity,
                        offence.get(faults - 1).at(),
                        message,
                        evidence,
                        remedy)
                .about(gpu.identity().subject())
                .withClearing(Clearing.WITH_TIME));
    }

    /** The faults that made it an offender and those since, oldest first; none if it is no offender now. */
    private List<GpuEvent> offence(GpuRecord gpu, Instant now) {
        List<GpuEvent> held = faults == 0 || gpu.removed() ? List.of() : held(gpu);
        int first = -1;
        Instant next = now;
        for (int each = held.size() - 1;
                each >= 0 && isWithinWindow(held.get(each).at(), next);
                each--) {
            next = held.get(each).at();
            if (each + faults <= held.size()
                    && isWithinWindow(next, held.get(each + faults - 1).at())) {
                first = each;
            }
        }
        return first < 0 ? List.of() : held.subList(first, held.size());
    }

    /** A fault that seems to lie ahead is within it: a clock that was set back must not end a finding. */
    private boolean isWithinWindow(Instant fault, Instant later) {
        return Duration.between(fault, later).compareTo(window) < 0;
    }

    /** A clear goes by the order of events, which no clock can change. */
    private static List<GpuEvent> held(GpuRecord gpu) {
        List<GpuEvent> held = new ArrayList<>();
        for (GpuEvent event : gpu.events()) {
            if (event.kind() == GpuEvent.Kind.CLEARED) {
                held.clear();
            } else if (event.counts()) {
                held.add(event);
            }
        }
        held.sort(Comparator.comparing(GpuEvent::at));
        return held;
    }
}

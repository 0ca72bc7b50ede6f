package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.Observation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Says whether the driver and what rests on it may still be installing. Labels carry no date, so each step that they
 * show is timed from when it was first seen. One check owns each instance.
 */
public final class InstallGrace {
    /** Longer than any check's period. The rest of a longer gap, in which the labels went unread, does not count. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(2);

    private String step = "";
    private Instant looked = Instant.EPOCH;
    private Instant stepSeen = Instant.EPOCH;

    /** Why a missing piece is no fault yet, if it is not. */
    public Optional<String> excuse(Observation node) throws IOException {
        Duration grace = node.settings().driverGrace();
        OperatorLabels labels = OperatorLabels.of(node.cluster());
        String current = labels.step().orElse("");
        if (!current.equals(step)) {
            step = current;
            stepSeen = node.now();
        } else if (node.now().isAfter(looked.plus(LONGEST_GAP))) {
            stepSeen = stepSeen.plus(Duration.between(looked, node.now()).minus(LONGEST_GAP));
        }
        looked = node.now();
        OperatorState operator = node.get(OperatorState.FACT);
        if (!step.isEmpty() && !operator.blocked() && node.now().isBefore(stepSeen.plus(grace))) {
            return Optional.of("the GPU Operator is changing this node (" + step + ")");
        }
        Instant until = operator.lastChange().plus(grace).truncatedTo(ChronoUnit.SECONDS);
        return operator.settling()
                ? Optional.of(
                        "the node has just booted or the GPU Operator has just changed it (--driver-grace ends at "
                                + until + ")")
                : Optional.empty();
    }

    /** Call when the piece is there, so that the same step of a later upgrade earns a grace of its own. */
    public void reset() {
        step = "";
    }
}

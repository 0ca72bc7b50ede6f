package dev.gpuvitals.exporter.control;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What an operator can ask of a running agent. A call may block for some seconds. */
public interface Controls {
    Answer clear(Optional<Reason> reason, Optional<PciAddress> gpu);

    Answer pause(Duration limit);

    Answer resume();

    /** What the driver says, for {@code doctor}; empty if it is not shared. */
    default Optional<Telemetry> telemetry() {
        return Optional.empty();
    }

    /** How each check last ended. */
    default List<CheckSummary> checks() {
        return List.of();
    }

    /** Whether it was done, and what to tell the operator. */
    record Answer(boolean done, String text) {}
}

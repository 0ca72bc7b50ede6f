package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Calls into the driver must return. A source that cannot reach the driver at all proves nothing against it. */
final class AnswerCheck implements Check {
    private static final Spec SPEC =
            new Spec("driver-answers", ConditionType.DRIVER, Duration.ofSeconds(5), Duration.ZERO);

    /** A GPU reset holds the driver's lock for some seconds. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** Without persistence mode the first call wakes every GPU in turn. */
    private static final Duration PATIENCE_AT_START = Duration.ofMinutes(2);

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Telemetry telemetry = node.telemetry();
        if (telemetry.state() == Telemetry.State.UP) {
            return new Outcome.Passed("the driver answers");
        }
        if (telemetry.state() != Telemetry.State.DRIVER_HUNG) {
            return DriverGpus.withoutTelemetry(node);
        }
        if (telemetry.lasted().compareTo(telemetry.gpus().isEmpty() ? PATIENCE_AT_START : PATIENCE) < 0) {
            return new Outcome.Unknown("the driver is slow to answer: " + telemetry.detail());
        }
        return Outcome.failed(Finding.of(
                Reason.DRIVER_UNRESPONSIVE,
                Severity.CRITICAL,
                node.now().minus(telemetry.lasted()),
                "Calls into the NVIDIA driver do not return",
                List.of(telemetry.detail()),
                "Confirm with `timeout 60 nvidia-smi`, and look in the kernel log for Xid 119 or 120. Save the output of"
                        + " `nvidia-bug-report.sh --safe-mode`, then drain and reboot the node: a hung driver cannot be"
                        + " unloaded."));
    }
}

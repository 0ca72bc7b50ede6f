package dev.gpuvitals.health.rdma.internal;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The checks of the compute rails. */
public final class RdmaChecks {
    static final String DOWN = "RailDown";
    static final String NOT_CONFIGURED = "RailNotConfigured";
    static final String SLOW = "RailSlow";
    static final String MISSING = "RailMissing";
    static final String FLAPPING = "RailFlapping";
    static final String ERRORS = "RailErrors";

    /** With those of the log's rows. */
    public static final List<String> REASONS =
            List.of(DOWN, NOT_CONFIGURED, SLOW, MISSING, FLAPPING, ERRORS, "RailCableFault", "NicFailed");

    private RdmaChecks() {}

    public static List<Check> all() {
        return List.of(new PortCheck(), new ErrorCheck());
    }

    static Finding finding(
            String reason,
            Severity severity,
            Observation node,
            Subject port,
            String message,
            List<String> evidence,
            String remedy) {
        return LaterReasons.finding(reason, severity, node.now(), message, evidence, remedy)
                .about(port);
    }

    /** Whether the host booted less than this long ago. */
    static boolean isYoungerThan(Duration age, Observation node) throws IOException {
        Instant now = node.get(HostFacts.MOMENT);
        return node.get(HostFacts.BOOT)
                .filter(boot -> boot.at().plus(age).isAfter(now))
                .isPresent();
    }
}

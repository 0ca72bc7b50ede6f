package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.kernel.XidCatalog;
import dev.gpuvitals.health.model.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** What the driver says that a GPU needs. It changes this without an Xid 154 in several cases, so it is asked. */
final class RecoveryRule implements ReadingsCheck.Rule {
    /** The driver asks for "Drain P2P" in passing when it changes the NVLink bandwidth of a GPU that is about to idle. */
    static final Duration GRACE = Duration.ofSeconds(10);

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.RECOVERY_ACTION);
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) {
        long action = gpu.reading(Reading.RECOVERY_ACTION).orElse(0);
        return XidCatalog.recoveryAction(action, gpu.pci(), node.now(), node.xidSeverities()).stream()
                .toList();
    }
}

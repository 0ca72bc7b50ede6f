package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.util.List;
import java.util.Set;

/** Bad memory that the driver has found, and maps out only at the next reset. */
final class ResetPendingRule implements ReadingsCheck.Rule {
    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.ROW_REMAP_PENDING, Reading.PAGE_RETIREMENT_PENDING);
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) {
        boolean row = gpu.reading(Reading.ROW_REMAP_PENDING).orElse(0) > 0;
        if (!row && gpu.reading(Reading.PAGE_RETIREMENT_PENDING).orElse(0) <= 0) {
            return List.of();
        }
        return List.of(Finding.of(
                Reason.RESET_PENDING,
                Severity.WARNING,
                node.now(),
                "GPU " + gpu.pci() + " needs a reset to map out faulty memory",
                List.of("the driver reports a pending " + (row ? "row remapping" : "page retirement")),
                "When it is convenient, " + Remedies.reset(gpu.pci()) + "."));
    }
}

package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.control.Controls;
import dev.gpuvitals.exporter.control.DriverLease;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.monitor.HealthMonitor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Carries out an operator's requests. */
record AgentControls(HealthMonitor monitor, DriverLease lease) implements Controls {

    @Override
    public Answer clear(Optional<Reason> reason, Optional<PciAddress> gpu) {
        List<Finding> cleared = monitor.clear(reason, gpu);
        if (cleared.isEmpty()) {
            return new Answer(true, "No latched fault matches. Other findings clear when their evidence is gone.");
        }
        return new Answer(
                true,
                cleared.stream()
                        .map(finding -> "Cleared " + finding.reason().label()
                                + (finding.pci() == null ? "" : " on " + finding.pci()))
                        .collect(Collectors.joining("\n")));
    }

    @Override
    public Answer pause(Duration limit) {
        return lease.pause(limit);
    }

    @Override
    public Answer resume() {
        return lease.resume();
    }
}

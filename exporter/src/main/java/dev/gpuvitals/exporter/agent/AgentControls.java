package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.control.Controls;
import dev.gpuvitals.exporter.control.DriverLease;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.monitor.HealthMonitor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries out an operator's requests. */
record AgentControls(HealthMonitor monitor, DriverLease lease, Supplier<Telemetry> readings) implements Controls {

    @Override
    public Answer clear(Optional<Reason> reason, Optional<PciAddress> gpu) {
        List<Finding> cleared = monitor.clear(reason, gpu);
        List<Finding> standing = monitor.report().findings().stream()
                .filter(finding -> reason.map(finding.reason()::equals).orElse(true)
                        && gpu.map(address -> address.equals(finding.pci())).orElse(true))
                .toList();
        return new Answer(true, describe(cleared, standing));
    }

    static String describe(List<Finding> cleared, List<Finding> standing) {
        if (cleared.isEmpty() && standing.isEmpty()) {
            return "No latched fault matches. Other findings clear when their evidence is gone.";
        }
        return Stream.concat(
                        cleared.stream().map(finding -> "Cleared " + name(finding)),
                        standing.stream()
                                .map(finding -> name(finding) + " still stands, because its evidence is not gone: "
                                        + PlainText.escape(finding.message())))
                .collect(Collectors.joining("\n"));
    }

    private static String name(Finding finding) {
        return finding.reason().label() + (finding.pci() == null ? "" : " on " + finding.pci());
    }

    @Override
    public Optional<Telemetry> telemetry() {
        return Optional.of(readings.get());
    }

    @Override
    public List<CheckSummary> checks() {
        return monitor.report().checks();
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

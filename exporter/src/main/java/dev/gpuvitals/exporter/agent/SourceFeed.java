package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.telemetry.Intake;
import dev.gpuvitals.exporter.workload.WorkloadTracker;
import dev.gpuvitals.health.monitor.HealthMonitor;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;

/** Passes a source's events to the health monitor and the workload tracker. */
record SourceFeed(Intake intake, HealthMonitor monitor, WorkloadTracker workloads) implements Consumer<SourceEvent> {

    @Override
    public void accept(SourceEvent event) {
        if (event instanceof SourceEvent.Xid xid) {
            Instant at = Instant.EPOCH.plus(xid.micros(), ChronoUnit.MICROS);
            intake.view()
                    .gpu(xid.gpu())
                    .flatMap(Entity.Gpu::pci)
                    .ifPresent(pci -> monitor.sourceXid(pci, xid.code(), at));
        } else if (event instanceof SourceEvent.Processes all) {
            workloads.processes(all.processes());
        } else if (event instanceof SourceEvent.Discovered found) {
            workloads.entities(found.entities());
        } else if (event instanceof SourceEvent.GpuLost
                || event instanceof SourceEvent.Down
                || event instanceof SourceEvent.Watches) {
            monitor.recheck();
        }
    }
}

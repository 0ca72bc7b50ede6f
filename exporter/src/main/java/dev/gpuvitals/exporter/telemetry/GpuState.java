package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.health.check.Telemetry;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Joins the source's view with the latest values. Any thread may take a snapshot. */
public final class GpuState {
    private final Supplier<SourceView> view;
    private final LatestValues values;
    private final LongSupplier nanoClock;
    private final ValueTable forHealth = new ValueTable();
    private volatile Freshness freshness;

    public GpuState(Supplier<SourceView> view, LatestValues values, SamplingPlan plan, LongSupplier nanoClock) {
        this.view = view;
        this.values = values;
        this.nanoClock = nanoClock;
        this.freshness = new Freshness(plan);
    }

    public void replan(SamplingPlan plan) {
        freshness = new Freshness(plan);
    }

    /** The readings in the terms of the health checks. */
    public synchronized Telemetry telemetry() {
        return HealthView.of(read(forHealth));
    }

    public Readings read() {
        return read(new ValueTable());
    }

    /** Reads into a table that the caller reuses, which voids the snapshot that last used it. */
    public Readings read(ValueTable scratch) {
        values.copyInto(scratch);
        SourceView now = view.get();
        scratch.adopt(now.inventory()); // Events overtake the samples in the ring.
        return new Readings(now, scratch, freshness, nanoClock.getAsLong());
    }
}

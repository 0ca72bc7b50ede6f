package dev.gpuvitals.benchmarks.load;

import dev.gpuvitals.exporter.agent.Pipeline;
import dev.gpuvitals.exporter.exposition.DcgmSeries;
import dev.gpuvitals.exporter.exposition.DerivedSeries;
import dev.gpuvitals.exporter.exposition.LabelStyle;
import dev.gpuvitals.exporter.page.MetricsPage;
import dev.gpuvitals.exporter.telemetry.ValueTable;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.exporter.workload.WorkloadMap;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;

/** The {@code DCGM_*} part of the page, for a load. */
public final class Page {
    private Page() {}

    /** It is rendered again whenever the version changes. */
    public static MetricsPage of(Load load, LongSupplier version) {
        try (Pipeline pipeline = Load.pipeline()) {
            pipeline.intake().event(load.discovery());
            load.tick()
                    .forEach(batch ->
                            pipeline.latest().accept(pipeline.intake().view().inventory(), batch, System.nanoTime()));
            Duration window = Duration.ofMinutes(5);
            DcgmSeries series = new DcgmSeries(
                    new LabelStyle(Optional.of("gpu-node-1"), false, false),
                    (entity, all) -> true,
                    new DerivedSeries(new XidTally(window), window, pipeline.windows(), window));
            ValueTable scratch = new ValueTable();
            return new MetricsPage(
                    text -> series.write(text, pipeline.gpus().read(scratch), Load.COUNTERS, WorkloadMap.EMPTY),
                    version,
                    System::nanoTime);
        }
    }
}

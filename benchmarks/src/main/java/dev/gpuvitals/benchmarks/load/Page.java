package dev.gpuvitals.benchmarks.load;

import dev.gpuvitals.exporter.agent.Pipeline;
import dev.gpuvitals.exporter.exposition.DcgmSeries;
import dev.gpuvitals.exporter.exposition.DerivedSeries;
import dev.gpuvitals.exporter.exposition.LabelStyle;
import dev.gpuvitals.exporter.page.MetricsPage;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.telemetry.ValueTable;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.exporter.workload.WorkloadMap;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The {@code DCGM_*} part of the page, for a load. One thread changes it, and any may scrape it. */
public final class Page {
    private static final int ROUNDS = 4;

    private final Pipeline pipeline;
    private final List<List<SampleBatch>> ticks;
    private final MetricsPage page;
    private int round;

    public Page(Load load) {
        ticks = IntStream.range(0, ROUNDS).mapToObj(load::tick).toList();
        pipeline = Load.pipeline();
        pipeline.intake().event(load.discovery());
        pipeline.close(); // Samples go straight to the latest values, so the ring's threads are not needed.
        Duration window = Duration.ofMinutes(5);
        DcgmSeries series = new DcgmSeries(
                new LabelStyle(Optional.of("gpu-node-1"), false, false),
                (entity, all) -> true,
                new DerivedSeries(new XidTally(window), window, pipeline.windows(), window));
        ValueTable scratch = new ValueTable();
        page = new MetricsPage(
                text -> series.write(text, pipeline.gpus().read(scratch), Load.COUNTERS, WorkloadMap.EMPTY),
                pipeline.latest()::version,
                System::nanoTime);
        change();
    }

    /** Gives every series another value. */
    public void change() {
        round = (round + 1) % ROUNDS;
        for (SampleBatch batch : ticks.get(round)) {
            pipeline.latest().accept(pipeline.intake().view().inventory(), batch, System.nanoTime());
        }
    }

    public MetricsPage.Lease lease(boolean gzip) {
        return page.lease(gzip).orElseThrow();
    }
}

package dev.gpuvitals.benchmarks.micro;

import dev.gpuvitals.benchmarks.load.Load;
import dev.gpuvitals.benchmarks.load.Page;
import dev.gpuvitals.exporter.page.MetricsPage;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Encoding a page whose data has changed, at three sizes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@SuppressWarnings("NullAway.Init")
public class PageBenchmark {
    @Param({"250", "2500", "25000"})
    public int series;

    private long version;
    private MetricsPage page;

    @Setup
    public void sample() {
        page = Page.of(Load.ofSeries(series), () -> ++version);
    }

    @Benchmark
    public void encode() {
        page.lease(false).orElseThrow().release().run();
    }

    @Benchmark
    public void encodeAndGzip() {
        page.lease(true).orElseThrow().release().run();
    }
}

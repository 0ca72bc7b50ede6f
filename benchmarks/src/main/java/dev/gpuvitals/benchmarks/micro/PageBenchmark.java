package dev.gpuvitals.benchmarks.micro;

import dev.gpuvitals.benchmarks.load.Load;
import dev.gpuvitals.benchmarks.load.Page;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Giving every series a new value and encoding the page, at three sizes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@SuppressWarnings("NullAway.Init")
public class PageBenchmark {
    @Param({"250", "2500", "25000"})
    public int series;

    private Page page;

    @Setup
    public void sample() {
        page = new Page(Load.ofSeries(series));
    }

    @Benchmark
    public void encode() {
        page.change();
        page.lease(false).release().run();
    }

    @Benchmark
    public void encodeAndGzip() {
        page.change();
        page.lease(true).release().run();
    }
}

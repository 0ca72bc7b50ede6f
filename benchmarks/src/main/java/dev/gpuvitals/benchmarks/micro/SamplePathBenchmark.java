package dev.gpuvitals.benchmarks.micro;

import dev.gpuvitals.benchmarks.load.Load;
import dev.gpuvitals.exporter.agent.Pipeline;
import dev.gpuvitals.exporter.pipe.FrameReader;
import dev.gpuvitals.exporter.pipe.FrameWriter;
import dev.gpuvitals.exporter.ring.SampleRing;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.telemetry.Intake;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Each step from the worker's pipe to the consumers. An operation is one sample, of a tick of eight GPUs. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(200)
public class SamplePathBenchmark {
    private final SampleBatch batch = Load.EIGHT_GPUS.tick().get(0);
    private final Pipeline pipeline = Load.pipeline();
    private final Intake nowhere = new Intake(SourceKind.DEMO, (inventory, samples, nanos) -> {}, () -> 0);
    private final FrameWriter writer = new FrameWriter(OutputStream.nullOutputStream());
    private FrameReader reader = new FrameReader(InputStream.nullInputStream());
    private Inventory inventory = Inventory.EMPTY;

    @Setup
    public void discover() throws IOException {
        pipeline.intake().event(Load.EIGHT_GPUS.discovery());
        inventory = pipeline.intake().view().inventory();
        ByteArrayOutputStream pipe = new ByteArrayOutputStream();
        FrameWriter worker = new FrameWriter(pipe);
        worker.event(Load.EIGHT_GPUS.discovery());
        int firstSamples = pipe.size();
        worker.samples(batch);
        reader = new FrameReader(new Loop(pipe.toByteArray(), firstSamples));
        reader.next(nowhere);
    }

    @TearDown
    public void close() {
        pipeline.close();
    }

    @Benchmark
    public void frameWrite() {
        writer.samples(batch);
    }

    @Benchmark
    public boolean frameRead() throws IOException {
        return reader.next(nowhere);
    }

    @Benchmark
    public void latestValues() {
        pipeline.latest().accept(inventory, batch, System.nanoTime());
    }

    @Benchmark
    public void windows() {
        pipeline.windows().accept(inventory, batch, System.nanoTime());
    }

    @Benchmark
    public void recorder() {
        pipeline.history().accept(inventory, batch, System.nanoTime());
    }

    /** The ring with its three consumers, as fast as they go with nothing dropped. */
    @Benchmark
    @SuppressWarnings("ThreadPriorityCheck")
    public void ring() {
        while (pipeline.ring().backlog() == SampleRing.DEFAULT_SLOTS) {
            Thread.yield();
        }
        pipeline.intake().samples(batch);
    }

    /** Gives its bytes, and then their end again and again. */
    private static final class Loop extends ByteArrayInputStream {
        Loop(byte[] bytes, int repeatFrom) {
            super(bytes);
            mark = repeatFrom;
        }

        @Override
        public synchronized int read(byte[] into, int offset, int length) {
            if (available() == 0) {
                reset();
            }
            return super.read(into, offset, length);
        }
    }
}

package dev.gpuvitals.benchmarks.flow;

import dev.gpuvitals.benchmarks.load.Load;
import dev.gpuvitals.exporter.pipe.FrameWriter;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.concurrent.locks.LockSupport;

/** Offers samples at a steady rate, with no regard for its consumers. As a program, it is a worker on a pipe. */
public final class Producer {
    private static final long PAUSE_NANOS = 200_000;

    /** After a stall it catches up by this many batches between pauses, rather than in one burst. */
    private static final int BURST = 24;

    private Producer() {}

    public static void main(String[] args) {
        run(new FrameWriter(new FileOutputStream(FileDescriptor.out)), Long.parseLong(args[0]));
    }

    /** Runs until its thread is interrupted. */
    static void run(SampleSink sink, long samplesPerSecond) {
        sink.event(Load.EIGHT_GPUS.discovery());
        SampleBatch batch = Load.EIGHT_GPUS.tick().get(0);
        long nanosPerBatch = 1_000_000_000L * batch.size() / samplesPerSecond;
        for (long due = System.nanoTime(); !Thread.currentThread().isInterrupted(); ) {
            for (int sent = 0; sent < BURST && System.nanoTime() - due >= 0; sent++) {
                sink.samples(batch);
                due += nanosPerBatch;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }
}

package dev.gpuvitals.benchmarks.flow;

import dev.gpuvitals.benchmarks.load.Load;
import dev.gpuvitals.exporter.agent.Pipeline;
import dev.gpuvitals.exporter.pipe.FrameReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Feeds the real pipeline, all consumers on, at a set rate: from a child process through a pipe, and in process.
 * Then scrapes pages of three sizes.
 */
public final class FlowBenchmark {
    private static final Duration WARM_UP = Duration.ofSeconds(4);
    private static final Duration MEASURED = Duration.ofSeconds(10);

    private FlowBenchmark() {}

    /** Takes the two rates, in samples a second. */
    public static void main(String[] args) throws IOException, InterruptedException {
        throughPipe(args.length > 0 ? Long.parseLong(args[0]) : 2_100_000);
        inProcess(args.length > 1 ? Long.parseLong(args[1]) : 10_500_000);
        ScrapeCost.measure();
    }

    private static void throughPipe(long rate) throws IOException, InterruptedException {
        Process worker = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Producer.class.getName(),
                        Long.toString(rate))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (Pipeline pipeline = Load.pipeline()) {
            FrameReader frames = new FrameReader(worker.getInputStream());
            measure("through the pipe", pipeline, () -> {
                try {
                    for (boolean more = true; more; ) {
                        more = !Thread.currentThread().isInterrupted() && frames.next(pipeline.intake());
                    }
                } catch (IOException broken) {
                    throw new UncheckedIOException(broken);
                }
            });
        } finally {
            worker.destroyForcibly().waitFor();
        }
    }

    private static void inProcess(long rate) throws InterruptedException {
        try (Pipeline pipeline = Load.pipeline()) {
            measure("in process", pipeline, () -> Producer.run(pipeline.intake(), rate));
        }
    }

    private static void measure(String name, Pipeline pipeline, Runnable feed) throws InterruptedException {
        Thread feeder = new Thread(feed, "feeder");
        feeder.start();
        Thread.sleep(WARM_UP.toMillis());
        long bytes = -OtherThreads.allocatedBytes();
        long accepted = -pipeline.ring().samplesAccepted();
        long dropped = -pipeline.ring().samplesDropped();
        long nanos = -System.nanoTime();
        Thread.sleep(MEASURED.toMillis());
        nanos += System.nanoTime();
        accepted += pipeline.ring().samplesAccepted();
        dropped += pipeline.ring().samplesDropped();
        bytes += OtherThreads.allocatedBytes();
        feeder.interrupt();
        feeder.join();
        System.out.printf(
                "%-17s %,.0f samples a second, %,d dropped, %,d bytes allocated%n",
                name, accepted * 1e9 / nanos, dropped, bytes);
    }
}

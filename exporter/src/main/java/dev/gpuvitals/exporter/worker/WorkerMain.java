package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.bindings.process.ThisProcess;
import dev.gpuvitals.exporter.pipe.FrameWriter;
import dev.gpuvitals.exporter.pipe.PlanCodec;
import dev.gpuvitals.exporter.sample.SourceEvent.Down;
import dev.gpuvitals.exporter.source.Deadlines;
import dev.gpuvitals.exporter.source.SourceSettings;
import dev.gpuvitals.exporter.source.dcgm.DcgmSampler;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.thread.internal.DaemonThreads;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The worker's entry point. Its main thread reads plans, and stops the sampling when the agent's end of that pipe
 * closes. One more thread samples, and a third sends heartbeats and watches the second.
 */
public final class WorkerMain {
    private final Deadlines deadlines = Deadlines.configured();
    private final Watchdog watchdog =
            new Watchdog(deadlines.beat(), new CpuWaits(Path.of("/proc/self/task"))::sinceLastLook);
    private final FrameWriter pipe;

    /** Work after which the worker ends. */
    private interface Job {
        void run() throws InterruptedException;
    }

    private WorkerMain(FrameWriter pipe) {
        this.pipe = pipe;
    }

    public static void main(String[] arguments) throws IOException {
        ThisProcess.followParentOnly();
        ThisProcess.forbidCoreFiles();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.err);
            ThisProcess.end(1);
        });
        SourceSettings settings = SourceSettings.fromArguments(List.of(arguments));
        new WorkerMain(FrameWriter.holdingFastSamples(ThisProcess.claimStandardOutput()))
                .run(settings, List.of(arguments).contains(SourceSettings.AVOID_DCGM));
    }

    private void run(SourceSettings settings, boolean avoidDcgm) {
        LibrarySearch libraries = new LibrarySearch(
                System.getenv().getOrDefault("LD_LIBRARY_PATH", ""), settings.host(), new HostRoot(Path.of("/")));
        Attacher attacher = new Attacher(settings, avoidDcgm, libraries, pipe, watchdog, deadlines);
        SamplingLoop loop = new SamplingLoop(attacher, pipe, watchdog, deadlines);
        start("heartbeat", this::beat);
        start("sampler", () -> sample(loop));
        try (DataInputStream in = new DataInputStream(System.in)) {
            while (true) {
                switch (in.readByte()) {
                    case PlanCodec.REFRESH -> loop.refresh();
                    case PlanCodec.PLAN -> loop.plan(PlanCodec.read(in));
                    default -> {
                        System.err.println("gpu-vitals was updated under the running agent; restart it");
                        ThisProcess.end(1);
                    }
                }
            }
        } catch (IOException closed) {
            loop.stop();
        }
        // The kernel sends the parent-death signal only while this thread lives.
        endWith(() -> Thread.sleep(deadlines.stop().toMillis()));
    }

    private void sample(SamplingLoop loop) throws InterruptedException {
        DcgmSampler.warmUp();
        Down why = loop.run();
        watchdog.disarm();
        sayGoodbye(why);
        loop.detach(why);
    }

    private void beat() throws InterruptedException {
        Optional<Down> overdue = Optional.empty();
        while (overdue.isEmpty()) {
            pipe.heartbeatIfSilent();
            Thread.sleep(deadlines.beat().toMillis());
            overdue = watchdog.beat();
        }
        sayGoodbye(overdue.get());
    }

    private void sayGoodbye(Down why) {
        pipe.event(why);
        pipe.goodbye();
    }

    private static void start(String name, Job job) {
        new DaemonThreads(name).newThread(() -> endWith(job)).start();
    }

    private static void endWith(Job job) {
        try {
            job.run();
            ThisProcess.end(0);
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException("nothing interrupts a worker's threads", unexpected);
        }
    }
}

package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.bindings.process.ThisProcess;
import dev.gpuvitals.exporter.pipe.FrameWriter;
import dev.gpuvitals.exporter.pipe.PlanCodec;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent.Down;
import dev.gpuvitals.exporter.source.Deadlines;
import dev.gpuvitals.exporter.source.SourceSettings;
import dev.gpuvitals.health.host.HostRoot;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * The worker's entry point. Its main thread reads plans, and ends the process when the agent's end of that pipe closes.
 * One more thread samples, and a third sends heartbeats and watches the second.
 */
public final class WorkerMain {
    private final Deadlines deadlines = Deadlines.configured();
    private final Watchdog watchdog = new Watchdog(deadlines.beat());
    private final BlockingQueue<SamplingPlan> plans = new ArrayBlockingQueue<>(1);
    private final FrameWriter pipe;

    /** Work that ends only with a reason for the worker to end. */
    private interface Job {
        Down run() throws InterruptedException;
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
        new WorkerMain(new FrameWriter(ThisProcess.claimStandardOutput()))
                .run(settings, List.of(arguments).contains(SourceSettings.AVOID_DCGM));
    }

    private void run(SourceSettings settings, boolean avoidDcgm) {
        LibrarySearch libraries = new LibrarySearch(
                System.getenv().getOrDefault("LD_LIBRARY_PATH", ""), settings.host(), new HostRoot(Path.of("/")));
        Attacher attacher = new Attacher(settings, avoidDcgm, libraries, pipe, watchdog, deadlines);
        start("heartbeat", this::beat);
        start("sampler", new SamplingLoop(attacher, plans, pipe, watchdog, deadlines)::run);
        try (DataInputStream in = new DataInputStream(System.in)) {
            while (true) {
                SamplingPlan plan = PlanCodec.read(in);
                plans.clear();
                plans.add(plan);
            }
        } catch (IOException agentGone) {
            ThisProcess.end(0);
        }
    }

    private Down beat() throws InterruptedException {
        Optional<Down> overdue = Optional.empty();
        while (overdue.isEmpty()) {
            pipe.heartbeat();
            Thread.sleep(deadlines.beat().toMillis());
            overdue = watchdog.beat();
        }
        return overdue.get();
    }

    private void start(String name, Job job) {
        new Thread(() -> endWith(job), name).start();
    }

    private void endWith(Job job) {
        try {
            pipe.event(job.run());
            pipe.goodbye();
            ThisProcess.end(0);
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException("nothing interrupts a worker's threads", unexpected);
        }
    }
}

package dev.gpuvitals.exporter.source;

import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.Source;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.health.thread.internal.Runner;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** DCGM or NVML, read by a child process that is replaced when it crashes, hangs, outgrows its memory or writes garbage. */
public final class SupervisedSource implements Source {
    /** How long a killed worker may take to go. */
    private static final Duration EXIT = Duration.ofSeconds(2);

    private final WorkerFiles files;
    private final long budgetMib;
    private final boolean showConsole;
    private final Deadlines deadlines;
    private final Runner runner;
    private final SupervisorRequests requests = new SupervisorRequests();
    private final Relay relay = new Relay(new Unheard());
    private final AtomicBoolean supervised = new AtomicBoolean();
    private volatile @Nullable WorkerProcess worker;

    public SupervisedSource(SourceSettings settings) {
        this(settings, new Runner());
    }

    public SupervisedSource(SourceSettings settings, Runner runner) {
        this(
                WorkerCommand.of(settings, Deadlines.configured()),
                settings.logLevel() != DcgmLogLevel.NONE,
                Deadlines.configured(),
                MemoryBudget.configured(),
                runner);
    }

    SupervisedSource(ProcessBuilder command, boolean showConsole, Deadlines deadlines, long budgetMib, Runner runner) {
        this.runner = runner;
        this.files = new WorkerFiles(command);
        this.budgetMib = budgetMib;
        this.showConsole = showConsole;
        this.deadlines = deadlines;
    }

    @Override
    public void start(SamplingPlan plan, SampleSink sink) {
        relay.deliverTo(sink);
        requests.plan(plan);
        prepare();
    }

    /** Starts a worker's JVM ahead of {@link #start}. Until it gets a plan, it loads none of NVIDIA's code. */
    @Override
    public void prepare() {
        if (supervised.getAndSet(true)) {
            return;
        }
        Supervisor.Launcher launcher = crashLoop -> {
            ProcessBuilder next = files.command();
            if (crashLoop) {
                next.command().add(SourceSettings.AVOID_DCGM);
            }
            WorkerProcess started =
                    new WorkerProcess(next, new WorkerConsole(showConsole), relay, requests::wake, runner);
            worker = started;
            return started;
        };
        Supervisor supervisor = new Supervisor(launcher, requests, relay, deadlines, budgetMib);
        // Linux kills a worker when the thread that started it ends, so this one thread starts them all.
        runner.loop("worker-supervisor", supervisor).blocking().start();
    }

    @Override
    public void replan(SamplingPlan plan) {
        requests.plan(plan);
    }

    @Override
    public boolean refresh() {
        WorkerProcess latest = worker;
        return latest != null && latest.refresh();
    }

    @Override
    public boolean release(String why, Duration deadline) {
        requests.release(why);
        return awaitNoWorker(deadline);
    }

    @Override
    public void reclaim() {
        requests.release(null);
    }

    @Override
    public void close() {
        requests.close();
        awaitNoWorker(deadlines.stop().plus(EXIT));
        files.close();
    }

    private boolean awaitNoWorker(Duration deadline) {
        try {
            return requests.awaitNoWorker(deadline);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** A worker with no plan can only fail, and the relay repeats that to the real sink. */
    private static final class Unheard implements SampleSink {
        @Override
        public void samples(SampleBatch batch) {}

        @Override
        public void event(SourceEvent event) {}
    }
}

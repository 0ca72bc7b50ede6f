package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.GpuRoster;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.journal.StateFolder;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.runtime.CriProbe;
import dev.gpuvitals.health.runtime.RuntimeChecks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's health: follows the kernel log, runs the checks, and keeps the report. Any thread may call it. */
public final class HealthMonitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HealthMonitor.class);
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Thread thread = new Thread(this::run, "health");
    private final Semaphore work = new Semaphore(0);
    private final Queue<Consumer<Moment>> errands = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean recheck = new AtomicBoolean();
    private final AtomicBoolean roundDone = new AtomicBoolean();
    private final StallWatch stalls = new StallWatch();
    private final SourceXids sourceXids = new SourceXids();
    private final Supplier<Instant> wall;
    private final Journal journal;
    private final MonitorLoop loop;
    private final long startMicros;
    private final long startNanos = System.nanoTime();
    private volatile boolean closed;
    private volatile @Nullable Instant lastRound;

    /**
     * Reads the journal, so that what stood before a restart is in the first report. The caller closes the state folder.
     *
     * @param telemetry answers from memory
     * @param workloads names who is using a GPU, from memory
     */
    public HealthMonitor(
            HostRoot host,
            HealthSettings settings,
            StateFolder state,
            Supplier<Telemetry> telemetry,
            ClusterFacts cluster,
            Function<PciAddress, List<String>> workloads) {
        this(
                host,
                settings,
                state,
                new MonitorLoop.Surroundings(telemetry, cluster, workloads, MonitorLoop.CHECK_DEADLINE),
                Checks::polled,
                Instant::now);
    }

    /** The same for a simulated host, whose container runtime is the given probe. */
    public HealthMonitor(
            HostRoot host,
            HealthSettings settings,
            StateFolder state,
            Supplier<Telemetry> telemetry,
            ClusterFacts cluster,
            Function<PciAddress, List<String>> workloads,
            CriProbe runtime) {
        this(
                host,
                settings,
                state,
                new MonitorLoop.Surroundings(telemetry, cluster, workloads, MonitorLoop.CHECK_DEADLINE),
                roster -> Checks.polled(roster, RuntimeChecks.all(runtime)),
                Instant::now);
    }

    HealthMonitor(
            HostRoot host,
            HealthSettings settings,
            StateFolder state,
            MonitorLoop.Surroundings around,
            Function<GpuRoster, List<Check>> checks,
            Supplier<Instant> wall) {
        this.wall = wall;
        journal = new Journal(state);
        ThisBoot boot = ThisBoot.read(host, wall.get(), Observation.Mode.CONTINUOUS);
        startMicros = boot.start().micros();
        Setup setup = Setup.of(host, settings, Observation.Mode.CONTINUOUS, boot, journal.loaded(), checks);
        loop = new MonitorLoop(setup, journal, around, sourceXids, work::release);
    }

    /** Call it before {@link #start}. */
    public void addListener(HealthListener listener) {
        loop.announcer().add(listener);
    }

    public void start() {
        journal.start();
        thread.setDaemon(true);
        thread.start();
    }

    /** A condition is Unknown until its checks have run, and one that was False is Unknown during a {@link #stall}. */
    public Report report() {
        return stalls.withoutStale(loop.announcer().report());
    }

    /**
     * Looks whether the monitor and the log's reader make progress, and returns {@link #stall}. Call it once a second
     * after {@link #start}, from one thread. Listeners do not hear of a stall, since their thread may be the stuck one.
     */
    public Optional<String> lookForStall() {
        stalls.look(roundDone.getAndSet(false), loop.readerHasMoved());
        return stall();
    }

    /** What has died or is stuck, as of the last {@link #lookForStall}. */
    public Optional<String> stall() {
        return stalls.problem();
    }

    /** When the monitor last completed a round, which it does every few seconds. */
    public Optional<Instant> lastRound() {
        return Optional.ofNullable(lastRound);
    }

    /** Newest first. */
    public List<Incident> incidents() {
        List<Incident> incidents = new ArrayList<>(loop.announcer().incidents());
        Collections.reverse(incidents);
        return incidents;
    }

    /** Takes an Xid that DCGM or NVML reported. */
    public void sourceXid(PciAddress gpu, int code, Instant at) {
        sourceXids.add(gpu, code, at, now());
        work.release();
    }

    /** Says that the telemetry changed, so that a lost GPU is raised without waiting for the next poll. */
    public void recheck() {
        recheck.set(true);
        work.release();
    }

    /**
     * Releases latched faults after a repair, and waits until that is saved. A finding that a check still sees stays.
     *
     * @return the findings that no longer stand
     * @throws IllegalStateException if the monitor is not running
     */
    public List<Finding> clear(Optional<Reason> reason, Optional<PciAddress> gpu) {
        Predicate<Finding.Key> asked = key -> reason.map(key.reason()::equals).orElse(true)
                && gpu.map(address -> address.equals(key.pci())).orElse(true);
        CompletableFuture<List<Finding>> result = new CompletableFuture<>();
        errands.add(now -> {
            if (!result.isCancelled()) {
                result.complete(loop.clear(asked, now));
            }
        });
        work.release();
        try {
            List<Finding> released = result.get(10, TimeUnit.SECONDS);
            journal.flush(PATIENCE);
            return released;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while clearing", interrupted);
        } catch (ExecutionException | TimeoutException silent) {
            result.cancel(false);
            throw new IllegalStateException("the health monitor does not answer", silent);
        }
    }

    @Override
    public void close() {
        closed = true;
        work.release();
        try {
            thread.join(PATIENCE.toMillis());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        loop.close();
        journal.close();
    }

    private Moment now() {
        return new Moment(wall.get(), startMicros + TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - startNanos));
    }

    private void run() {
        loop.begin(now());
        try {
            for (boolean blamed = false; !closed; ) {
                long next;
                try {
                    next = step(now());
                    lastRound = wall.get();
                    roundDone.set(true);
                } catch (RuntimeException | OutOfMemoryError failure) {
                    // The conditions would freeze with this thread, so it goes on.
                    if (!blamed) {
                        LOG.error("A round of the health monitor failed", failure);
                    }
                    blamed = true;
                    next = now().plus(Duration.ofSeconds(1)).micros();
                }
                if (work.tryAcquire(Math.max(next, 0) - now().micros(), TimeUnit.MICROSECONDS)) {
                    work.drainPermits();
                }
            }
        } catch (InterruptedException stopped) {
            thread.interrupt();
        }
        loop.end(now());
    }

    private long step(Moment now) {
        for (Consumer<Moment> errand = errands.poll(); errand != null; errand = errands.poll()) {
            errand.accept(now);
        }
        if (recheck.getAndSet(false)) {
            loop.recheck(now);
        }
        return loop.step(now);
    }
}

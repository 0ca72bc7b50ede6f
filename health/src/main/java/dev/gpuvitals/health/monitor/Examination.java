package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.KmsgEntry;
import dev.gpuvitals.health.kernel.KmsgReader;
import dev.gpuvitals.health.kernel.KmsgRecord;
import dev.gpuvitals.health.kernel.LoggedFault;
import dev.gpuvitals.health.model.Report;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One round of the agent's checks, for {@code doctor}.
 *
 * @param records the kernel log's records that the report rests on, beyond what the journal holds
 * @param remembered what the report takes from the journal
 */
public record Examination(Report report, List<KmsgRecord> records, Snapshot remembered) {
    private static final Duration CHECK_DEADLINE = Duration.ofSeconds(6);
    private static final Duration LOG_DEADLINE = Duration.ofSeconds(10);

    /** Repeats of a fault that are kept in {@link #records}; the latest ones, since a fault ages from its last record. */
    private static final int MAX_REPEATS = 2000;

    /**
     * Looks at a node once.
     *
     * @param journal the agent's, so that what it has latched stands and what was cleared stays released
     * @param telemetry asked once, after the log is read; it may wait for the first samples
     */
    public static Examination of(
            HostRoot host,
            HealthSettings settings,
            Observation.Mode mode,
            Snapshot journal,
            Supplier<Telemetry> telemetry,
            ClusterFacts cluster)
            throws InterruptedException {
        ThisBoot boot = ThisBoot.read(host, Instant.now(), mode);
        Snapshot held = boot.adopt(journal);
        // A record that the agent has not seen is old or not by this run's clock, and polls speak for themselves.
        Snapshot.Boot thisRun = new Snapshot.Boot(boot.id(), boot.start().micros(), Instant.EPOCH);
        Snapshot remembered =
                new Snapshot(thisRun, held.cursor(), held.gpus(), stillHeld(held, settings, boot), Map.of(), List.of());
        Setup setup = Setup.of(host, settings, mode, boot, remembered, Checks::polled);
        LoggedHealth logged = setup.logged(FaultLedger.Releases.UNHEARD, xid -> {});
        NodeHealth health = new NodeHealth(setup, logged, gpu -> List.of());
        List<KmsgRecord> records = setup.isOn(KernelLogCheck.NAME) ? readLog(setup, logged) : List.of();
        health.backlogRead();
        Telemetry seen = telemetry.get();
        logged.release(seen, boot.start());
        runChecks(
                setup,
                health,
                setup.observe(mode == Observation.Mode.OFFLINE ? boot.start().wall() : Instant.now(), seen, cluster));
        return new Examination(health.report(seen), records, remembered);
    }

    private static List<LoggedFault> stillHeld(Snapshot held, HealthSettings settings, ThisBoot boot) {
        FaultLedger ledger = new FaultLedger(settings.xidSeverities(), FaultLedger.Releases.UNHEARD);
        held.faults().forEach(ledger::restore);
        ledger.expire(
                boot.start(),
                held.boot() == null
                        ? boot.start()
                        : boot.start().backTo(held.boot().firstRunMicros()));
        return ledger.faults();
    }

    private static List<KmsgRecord> readLog(Setup setup, LoggedHealth logged) throws InterruptedException {
        Semaphore work = new Semaphore(0);
        List<KmsgRecord> records = new ArrayList<>();
        Deque<KmsgRecord> repeats = new ArrayDeque<>();
        long deadline = System.nanoTime() + LOG_DEADLINE.toNanos();
        try (KmsgReader reader = setup.reader(work::release)) {
            reader.start();
            KmsgReader.Status status;
            do {
                if (work.tryAcquire(20, TimeUnit.MILLISECONDS)) {
                    work.drainPermits();
                }
                status = reader.status();
                for (KmsgEntry entry : reader.drain()) {
                    boolean isNew = logged.record(entry, setup.boot().start());
                    (isNew && records.size() < MAX_REPEATS ? records : repeats).add(entry.source());
                    if (repeats.size() > MAX_REPEATS) {
                        repeats.remove();
                    }
                }
            } while (status.state() == KmsgReader.State.CATCHING_UP && deadline - System.nanoTime() > 0);
            setup.kernelLog().update(status, 0);
        }
        return Stream.concat(records.stream(), repeats.stream())
                .sorted(Comparator.comparingLong(KmsgRecord::sequence))
                .toList();
    }

    private static void runChecks(Setup setup, NodeHealth health, Observation node) throws InterruptedException {
        Semaphore work = new Semaphore(0);
        // A silent runtime is probed for its whole grace, so that a short restart is no alarm.
        Duration probing =
                CHECK_DEADLINE.plus(setup.settings().checks().runtimeGrace()).plusSeconds(4);
        Function<Check.Spec, Duration> deadlines =
                spec -> spec.name().startsWith("runtime-") ? probing : CHECK_DEADLINE;
        try (CheckRunner runner = new CheckRunner(setup.running(), deadlines, work::release)) {
            runner.launch(micros(), () -> node);
            while (!health.allAnswered()) {
                if (work.tryAcquire(50, TimeUnit.MILLISECONDS)) {
                    work.drainPermits();
                }
                runner.collect(
                        micros(),
                        (spec, outcome) -> health.state(spec.name())
                                .accept(outcome, setup.boot().start()));
            }
        }
    }

    private static long micros() {
        return TimeUnit.NANOSECONDS.toMicros(System.nanoTime());
    }
}

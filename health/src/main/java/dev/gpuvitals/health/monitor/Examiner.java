package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.KmsgEntry;
import dev.gpuvitals.health.kernel.KmsgReader;
import dev.gpuvitals.health.kernel.KmsgRecord;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the agent's checks once, for {@code doctor}.
 *
 * @param journal the agent's, so that what it has latched stands and what was cleared stays released
 */
public record Examiner(HostRoot host, HealthSettings settings, Snapshot journal) {
    private static final Duration CHECK_DEADLINE = Duration.ofSeconds(6);
    private static final Duration LOG_DEADLINE = Duration.ofSeconds(10);

    /** How many first records and how many repeats are kept; the latest repeats, since a fault ages from its last. */
    private static final int MAX_RECORDS = 2000;

    /** Looks at a running node. The telemetry is asked once, after the log is read, and may wait for samples. */
    public Examination live(Supplier<Telemetry> telemetry, ClusterFacts cluster) throws InterruptedException {
        return live(telemetry, cluster, List::of);
    }

    /**
     * The same beside a running agent.
     *
     * @param agent how its checks last ended, asked after the telemetry; it decides where one look cannot
     */
    public Examination live(Supplier<Telemetry> telemetry, ClusterFacts cluster, Supplier<List<CheckSummary>> agent)
            throws InterruptedException {
        return examine(Observation.Mode.ONCE, telemetry, cluster, Map.of(), agent);
    }

    /**
     * Looks at files only.
     *
     * @param recorded an earlier live round's answers, which stand in where files cannot say
     */
    public Examination offline(Map<String, Outcome> recorded) throws InterruptedException {
        return examine(Observation.Mode.OFFLINE, () -> Telemetry.OFF, ClusterFacts.NONE, recorded, List::of);
    }

    private Examination examine(
            Observation.Mode mode,
            Supplier<Telemetry> telemetry,
            ClusterFacts cluster,
            Map<String, Outcome> recorded,
            Supplier<List<CheckSummary>> agent)
            throws InterruptedException {
        ThisBoot boot = ThisBoot.read(host, Instant.now(), mode);
        Snapshot remembered = remembered(boot);
        Setup setup = Setup.of(host, settings, mode, boot, remembered, Checks::polled);
        LoggedHealth logged = setup.logged(FaultLedger.Releases.UNHEARD, xid -> {});
        NodeHealth health = new NodeHealth(setup, logged, gpu -> List.of());
        List<KmsgRecord> records = setup.isOn(KernelLogCheck.NAME) ? readLog(setup, logged) : List.of();
        health.backlogRead();
        Telemetry seen = telemetry.get();
        logged.release(health.evidence(seen), boot.start());
        Instant now = mode == Observation.Mode.OFFLINE ? boot.start().wall() : Instant.now();
        Map<String, List<Finding>> standing = boot.adopt(journal).standing();
        Map<String, Outcome> outcomes = runChecks(setup, setup.observe(now, seen, cluster, logged, standing));
        outcomes.replaceAll(
                (name, outcome) -> filesCannotSay(name, outcome) ? recorded.getOrDefault(name, outcome) : outcome);
        Set<String> overTime = setup.running().stream()
                .filter(Check::judgesOverTime)
                .map(check -> check.spec().name())
                .collect(Collectors.toSet());
        agent.get().stream()
                .filter(verdict -> overTime.contains(verdict.name()))
                .forEach(verdict -> outcomes.computeIfPresent(
                        verdict.name(),
                        (name, own) -> withVerdict(own, verdict, standing.getOrDefault(name, List.of()))));
        outcomes.replaceAll((name, outcome) -> orWhatStands(outcome, standing.getOrDefault(name, List.of())));
        outcomes.forEach((name, outcome) -> health.state(name).accept(outcome, boot.start()));
        health.settle(boot.start());
        Snapshot judged = new Snapshot(
                remembered.boot(),
                logged.cursor(),
                remembered.gpus(),
                logged.ledger().faults(),
                Map.of(),
                List.of());
        return new Examination(health.report(seen), records, judged, outcomes);
    }

    /** Adds the agent's verdict to one look. Its findings come from its journal, which may lag behind. */
    static Outcome withVerdict(Outcome own, CheckSummary agent, List<Finding> standing) {
        List<Finding> seen = own instanceof Outcome.Failed failed ? failed.findings() : List.of();
        if (agent.result() != CheckSummary.Result.FAILED) {
            return seen.isEmpty() && agent.result() == CheckSummary.Result.PASSED
                    ? new Outcome.Passed(agent.detail())
                    : own;
        }
        Map<Finding.Key, Finding> both = new LinkedHashMap<>();
        Stream.concat(standing.stream(), seen.stream())
                .forEach(finding -> both.merge(
                        finding.key(), finding, (held, now) -> now.severity() == Severity.CRITICAL ? now : held));
        return both.isEmpty()
                ? new Outcome.Unknown("the agent finds " + agent.detail() + ", which its journal does not hold yet")
                : new Outcome.Failed(List.copyOf(both.values()));
    }

    /** As in the agent, a finding stands while its check cannot see. One look cannot prove a hung driver. */
    private static Outcome orWhatStands(Outcome outcome, List<Finding> standing) {
        return outcome instanceof Outcome.Unknown && !standing.isEmpty() ? new Outcome.Failed(standing) : outcome;
    }

    /** A copy of the kernel log is readable even if the original was not. */
    private static boolean filesCannotSay(String check, Outcome outcome) {
        return outcome instanceof Outcome.Skipped
                || outcome instanceof Outcome.Unknown
                || check.equals(KernelLogCheck.NAME);
    }

    /** A record that the agent has not seen is old or not by this run's clock, and polls speak for themselves. */
    private Snapshot remembered(ThisBoot boot) {
        Snapshot held = boot.adopt(journal);
        FaultLedger ledger = new FaultLedger(settings.xidSeverities(), FaultLedger.Releases.UNHEARD);
        held.faults().forEach(ledger::restore);
        Moment now = boot.start();
        List<Finding> polled =
                held.standing().values().stream().flatMap(List::stream).toList();
        ledger.expire(
                now,
                held.boot() == null ? now : now.backTo(held.boot().firstRunMicros()),
                new LiveEvidence(polled, held.gpus(), Telemetry.OFF)::agrees);
        Snapshot.Boot thisRun = new Snapshot.Boot(boot.id(), now.micros(), Instant.EPOCH);
        return new Snapshot(thisRun, held.cursor(), held.gpus(), ledger.faults(), Map.of(), List.of());
    }

    private static List<KmsgRecord> readLog(Setup setup, LoggedHealth logged) throws InterruptedException {
        Semaphore work = new Semaphore(0);
        List<KmsgRecord> firsts = new ArrayList<>();
        Deque<KmsgRecord> repeats = new ArrayDeque<>();
        long deadline = System.nanoTime() + LOG_DEADLINE.toNanos();
        try (KmsgReader reader = setup.reader(work::release)) {
            reader.start();
            KmsgReader.Status status;
            do {
                awaitWork(work);
                status = reader.status();
                for (KmsgEntry entry : reader.drain()) {
                    boolean isFirst = logged.record(entry, setup.boot().start());
                    (isFirst && firsts.size() < MAX_RECORDS ? firsts : repeats).add(entry.source());
                    if (repeats.size() > MAX_RECORDS) {
                        repeats.remove();
                    }
                }
            } while (status.state() == KmsgReader.State.CATCHING_UP && deadline - System.nanoTime() > 0);
            setup.kernelLog().update(status, 0);
        }
        return Stream.concat(firsts.stream(), repeats.stream())
                .sorted(Comparator.comparingLong(KmsgRecord::sequence))
                .toList();
    }

    private Map<String, Outcome> runChecks(Setup setup, Observation node) throws InterruptedException {
        // A silent runtime is probed for its whole grace, so that a short restart is no alarm.
        Duration probing = settings.checks().runtimeGrace().plusSeconds(10);
        Function<Check.Spec, Duration> deadlines =
                spec -> spec.name().startsWith("runtime-") ? probing : CHECK_DEADLINE;
        List<Check> checks = setup.running();
        Map<String, Outcome> outcomes = new HashMap<>();
        Semaphore work = new Semaphore(0);
        try (CheckRunner runner = new CheckRunner(checks, deadlines, work::release)) {
            runner.launch(micros(), () -> node);
            while (outcomes.size() < checks.size()) {
                awaitWork(work);
                runner.collect(micros(), (spec, outcome) -> outcomes.put(spec.name(), outcome));
            }
        }
        return outcomes;
    }

    private static void awaitWork(Semaphore work) throws InterruptedException {
        if (work.tryAcquire(20, TimeUnit.MILLISECONDS)) {
            work.drainPermits();
        }
    }

    private static long micros() {
        return TimeUnit.NANOSECONDS.toMicros(System.nanoTime());
    }
}

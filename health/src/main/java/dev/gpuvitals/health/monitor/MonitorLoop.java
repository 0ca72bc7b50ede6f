package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.kernel.KmsgEntry;
import dev.gpuvitals.health.kernel.KmsgReader;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One round of the agent's health work at a time. The monitor's thread owns it, and gives it the time. */
final class MonitorLoop implements AutoCloseable {
    static final Duration CHECK_DEADLINE = Duration.ofSeconds(10);

    private static final long SECOND = 1_000_000;

    /** The longest time between rounds, so that {@link StallWatch} can tell an idle monitor from a stuck one. */
    private static final long LONGEST_REST = 5 * SECOND;

    /** The first answers are announced together, but no later than this. */
    private static final Duration FIRST_ROUND = Duration.ofSeconds(2);

    /** The longest wait for the log's backlog, and for the samples that may prove a fault in it cured. */
    private static final Duration BACKLOG_WAIT = Duration.ofSeconds(20);

    /** A check that runs at least this often is cheap enough to run on a hint. */
    private static final Duration QUICK = Duration.ofSeconds(10);

    private final Setup setup;
    private final Supplier<Telemetry> telemetry;
    private final ClusterFacts cluster;
    private final SourceXids sourceXids;
    private final Resolutions resolutions = new Resolutions();
    private final LoggedHealth logged;
    private final NodeHealth health;
    private final Announcer announcer;
    private final CheckRunner runner;
    private final KmsgReader reader;
    private boolean firstRound = true;
    private boolean backlog = true;
    private boolean sawLiveRecord;
    private boolean wasLate;

    /** Something changed that must be announced now. */
    private boolean news;

    /** A fault was repeated, which can wait for the next second. */
    private boolean repeats;

    private long nextSecond = Long.MIN_VALUE;
    private long nextRecheck = Long.MIN_VALUE;
    private long expectedBack = Long.MAX_VALUE;
    private long lostRecords;

    MonitorLoop(Setup setup, Journal journal, Surroundings around, SourceXids sourceXids, Runnable wake) {
        this.setup = setup;
        this.telemetry = around.telemetry();
        this.cluster = around.cluster();
        this.sourceXids = sourceXids;
        logged = setup.logged((fault, severity, why) -> resolutions.note(fault, why), this::sighted);
        health = new NodeHealth(setup, logged, around.workloads());
        announcer = new Announcer(setup, journal, resolutions, health.report(Telemetry.OFF));
        runner = new CheckRunner(setup.running(), spec -> around.checkDeadline(), wake);
        reader = setup.reader(wake);
    }

    Announcer announcer() {
        return announcer;
    }

    void begin(Moment now) {
        if (setup.isOn(KernelLogCheck.NAME)) {
            reader.start();
        }
        announcer.announce(announcer.report(), health, now, true);
    }

    /** Does what is due, and returns when to come back at the latest, in microseconds since boot. */
    long step(Moment now) {
        discountLostTime(now);
        boolean newFault = readLog(now);
        runner.collect(now.micros(), (spec, outcome) -> take(spec, outcome, now));
        news |= health.settle(now);
        runner.launch(
                now.micros(), () -> setup.observe(now.wall(), telemetry.get(), cluster, logged, health.standing()));
        boolean faults = !logged.ledger().isEmpty();
        if (now.micros() >= nextSecond) {
            nextSecond = (Math.floorDiv(now.micros(), SECOND) + 1) * SECOND;
            news |= (faults && !backlog && release(now)) || repeats;
            repeats = false;
            announcer.save(health, now, !announcer.hasSaved(setup.roster().recall()));
        }
        if (firstRound && ((!backlog && health.allAnswered()) || hasRunFor(FIRST_ROUND, now))) {
            firstRound = false;
            news = true;
        }
        if (newFault || (news && !firstRound)) {
            news = false;
            announcer.announce(health.report(telemetry.get()), health, now, newFault);
        }
        long next = Math.min(
                runner.nextLook(now.micros()),
                faults || !sourceXids.isEmpty() ? nextSecond : now.micros() + LONGEST_REST);
        boolean looking = firstRound || backlog || reader.isCatchingUp();
        expectedBack = Math.max(now.micros(), looking ? Math.min(next, now.micros() + SECOND / 20) : next);
        return expectedBack;
    }

    /** Whether the log's reader has made progress since this was last asked. One other thread may call it. */
    boolean readerHasMoved() {
        return !setup.isOn(KernelLogCheck.NAME) || reader.hasMoved();
    }

    /** Runs the checks that read telemetry or GPUs soon, though at most twice a second. */
    void recheck(Moment now) {
        long at = Math.max(now.micros(), nextRecheck);
        runner.hasten(
                spec -> spec.condition() != ConditionType.RUNTIME
                        && spec.period().compareTo(QUICK) <= 0,
                at);
        if (at == now.micros()) {
            nextRecheck = at + SECOND / 2;
        }
        news = true;
    }

    List<Finding> clear(Predicate<Finding.Key> asked, Moment now) {
        readLog(now);
        List<Finding> released = health.clear(asked, telemetry.get());
        released.forEach(finding -> resolutions.note(finding.key(), Resolutions.CLEARED));
        runner.hasten(spec -> true, now.micros());
        announcer.announce(health.report(telemetry.get()), health, now, true);
        return released;
    }

    void end(Moment now) {
        readLog(now);
        announcer.save(health, now, true);
    }

    @Override
    public void close() {
        reader.close();
        runner.close();
    }

    /** A round that starts over a second late shows that the agent was stopped or starved, and saw nothing meanwhile. */
    private void discountLostTime(Moment now) {
        if (now.micros() - SECOND > expectedBack) {
            long lost = now.micros() - expectedBack;
            runner.discount(lost);
            health.discount(Duration.of(lost, ChronoUnit.MICROS));
            // Once only, or on a node that is always starved the source's Xids would wait for good.
            if (!wasLate) {
                sourceXids.waitAgain(now);
            }
            wasLate = true;
        } else {
            wasLate = false;
        }
        expectedBack = Long.MAX_VALUE;
    }

    /** Tells whether the log's findings changed. */
    private boolean readLog(Moment now) {
        KmsgReader.Status status = reader.status();
        boolean catchingUp = setup.isOn(KernelLogCheck.NAME) && status.state() == KmsgReader.State.CATCHING_UP;
        List<KmsgEntry> entries = reader.drain();
        if (reader.lost() != lostRecords || (!catchingUp && status.state() != KmsgReader.State.FOLLOWING)) {
            lostRecords = reader.lost();
            logged.logHasGap(now);
        }
        boolean changed = false;
        for (KmsgEntry entry : entries) {
            changed |= logged.record(entry, now);
            sawLiveRecord |= entry.live();
            repeats = true;
        }
        boolean patient = !sawLiveRecord && !hasRunFor(BACKLOG_WAIT, now);
        if (!catchingUp || !patient) {
            for (SourceXids.Reported xid : sourceXids.take(now)) {
                changed |= logged.record(xid, now);
                repeats = true;
            }
        }
        if (backlog) {
            if (patient && (catchingUp || awaitsSamples())) {
                return false;
            }
            backlog = false;
            health.backlogRead();
            release(now);
            changed =
                    !logged.ledger().isEmpty() || !announcer.report().findings().isEmpty();
        }
        if (setup.kernelLog().update(status, reader.lost())) {
            runner.hasten(spec -> spec.name().equals(KernelLogCheck.NAME), now.micros());
        }
        if (changed) {
            recheck(now);
        }
        return changed;
    }

    private boolean release(Moment now) {
        return logged.release(health.evidence(telemetry.get()), now);
    }

    private boolean awaitsSamples() {
        if (!logged.ledger().awaitsSamples()) {
            return false;
        }
        Telemetry seen = telemetry.get();
        return seen.state() == Telemetry.State.STARTING
                || (seen.state() == Telemetry.State.UP
                        && seen.gpus().stream().anyMatch(gpu -> gpu.presence() == Telemetry.Presence.SILENT));
    }

    private void take(Check.Spec spec, Outcome outcome, Moment now) {
        CheckState state = health.state(spec.name());
        int leaving = state.leaving().size();
        news |= state.accept(outcome, now);
        if (state.suspects().stream().anyMatch(suspect -> now.equals(suspect.ripe()))) {
            // Its cause or its effects may be waiting for a slower check.
            runner.hasten(other -> !other.equals(spec), now.micros());
        } else if (state.leaving().size() > leaving) {
            runner.hasten(
                    other -> !other.equals(spec)
                            && !health.state(other.name()).findings().isEmpty(),
                    now.micros());
        }
        if (state.isUnsettled()) {
            runner.hasten(spec::equals, now.plus(CheckState.FIRST_HOLD).micros());
        }
    }

    private boolean hasRunFor(Duration time, Moment now) {
        return now.since(setup.boot().start()).compareTo(time) >= 0;
    }

    private void sighted(XidSighting xid) {
        announcer.tell(listener -> listener.xidSeen(xid));
    }

    /** What the monitor asks of the rest of the agent. */
    record Surroundings(
            Supplier<Telemetry> telemetry,
            ClusterFacts cluster,
            Function<PciAddress, List<String>> workloads,
            Duration checkDeadline) {}
}

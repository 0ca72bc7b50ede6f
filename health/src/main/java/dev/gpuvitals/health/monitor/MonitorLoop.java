package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.kernel.XidCatalog;
import dev.gpuvitals.health.ledger.internal.GpuLedger;
import dev.gpuvitals.health.ledger.internal.LedgerKeeper;
import dev.gpuvitals.health.lifecycle.internal.Silences;
import dev.gpuvitals.health.logcheck.internal.SourceXids;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.rule.internal.RuleSet;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Steps the orchestrator for a running agent, and picks when to announce and save. The monitor's thread owns it. */
final class MonitorLoop implements AutoCloseable {
    private static final long SECOND = Orchestrator.SECOND;

    /** The longest time between rounds, so that {@link StallWatch} can tell an idle monitor from a stuck one. */
    private static final long LONGEST_REST = 5 * SECOND;

    /** The first answers after a start or a reload are announced together, but no later than this. */
    private static final long FIRST_ROUND = 2 * SECOND;

    private final Setup setup;
    private final SourceXids sourceXids;
    private final Orchestrator orchestrator;
    private final Announcer announcer;

    private long firstRoundEnds;
    private boolean firstRound = true;
    private boolean wasLate;
    private boolean news = true;
    private long nextSave = Long.MIN_VALUE;
    private long expectedBack = Long.MAX_VALUE;

    MonitorLoop(Setup setup, Journal journal, CheckInputs around, SourceXids sourceXids, Runnable wake) {
        this.sourceXids = sourceXids;
        this.setup = setup;
        firstRoundEnds = setup.boot().start().micros() + FIRST_ROUND;
        orchestrator =
                new Orchestrator(setup, around, setup.hostLogs(around.threads(), wake), sourceXids, new Xids(), wake);
        announcer = new Announcer(setup, journal, orchestrator, orchestrator.report(Telemetry.OFF));
    }

    Announcer announcer() {
        return announcer;
    }

    void begin(Moment now) {
        orchestrator.begin();
        announcer.announce(announcer.report(), now, true);
    }

    /** Does what is due, and returns when to come back at the latest, in microseconds since boot. */
    long step(Moment now) {
        discountLostTime(now);
        Orchestrator.Change change = orchestrator.step(now, now.micros());
        news |= change != Orchestrator.Change.NONE;
        if (now.micros() >= nextSave) {
            nextSave = now.micros() + SECOND;
            announcer.save(now, !announcer.hasSaved(setup.roster().recall(), setup.knownRails()));
        }
        firstRound = firstRound && !orchestrator.allAnswered() && now.micros() < firstRoundEnds;
        boolean fault = change == Orchestrator.Change.FAULT;
        if (fault || (news && !firstRound)) {
            news = false;
            announcer.announce(orchestrator.report(), now, fault);
        }
        long rest = firstRound ? SECOND / 20 : sourceXids.isEmpty() ? LONGEST_REST : SECOND;
        expectedBack = Math.max(now.micros(), Math.min(orchestrator.nextStep(now.micros()), now.micros() + rest));
        return expectedBack;
    }

    /** Whether the kernel log's reader has made progress since this was last asked. One other thread may call it. */
    boolean readerHasMoved() {
        return orchestrator.logHasMoved();
    }

    void recheck(Moment now) {
        orchestrator.recheck(now);
    }

    void beginReset(Set<PciAddress> gpus, Moment now) {
        orchestrator.beginReset(gpus, now);
    }

    /** It saves at once, so that a verification does not read the reset's records again. */
    void endReset(Moment now) {
        orchestrator.endReset(now);
        announcer.save(now, true);
    }

    void useRules(RuleSet rules, Moment now) {
        orchestrator.useRules(rules, now);
        firstRound = true;
        firstRoundEnds = now.micros() + FIRST_ROUND;
    }

    List<Finding> clear(Predicate<Finding> asked, Moment now) {
        return announcing(orchestrator.clear(asked, now), now);
    }

    List<Finding> clear(Predicate<Finding> asked, String why, Moment now) {
        List<Finding> ended = orchestrator.clear(asked, now);
        ended.forEach(finding -> orchestrator.resolutions().note(finding.key(), why));
        return announcing(ended, now);
    }

    List<Finding> forgive(Predicate<Finding> asked, Moment now) {
        return announcing(orchestrator.forgive(asked, now), now);
    }

    GpuLedger changeLedger(Consumer<LedgerKeeper> change, Moment now) {
        orchestrator.history().change(change);
        return announcing(ledger(), now);
    }

    /** Any thread may ask. */
    GpuLedger ledger() {
        return orchestrator.history().ledger();
    }

    /** Adds or lifts silences. */
    <T> T changeSilences(Function<Silences, T> change, Moment now) {
        return announcing(change.apply(orchestrator.silences()), now);
    }

    void end(Moment now) {
        orchestrator.read(now);
        announcer.save(now, true);
    }

    @Override
    public void close() {
        orchestrator.close();
    }

    private <T> T announcing(T result, Moment now) {
        announcer.announce(orchestrator.report(), now, true);
        return result;
    }

    /** A round that starts over a second late shows that the agent was stopped or starved, and saw nothing meanwhile. */
    private void discountLostTime(Moment now) {
        boolean late = now.micros() - SECOND > expectedBack;
        if (late) {
            orchestrator.discount(now.micros() - expectedBack);
            // Only once: on a node that is always starved, the source's Xids would otherwise wait for ever.
            if (!wasLate) {
                sourceXids.waitAgain(now);
            }
        }
        wasLate = late;
        expectedBack = Long.MAX_VALUE;
    }

    private final class Xids implements Orchestrator.Observer {
        @Override
        public void xid(PciAddress gpu, int code, Instant at, boolean live) {
            XidSighting xid = new XidSighting(gpu, code, XidCatalog.classOf(code), at, live);
            announcer.tell(listener -> listener.xidSeen(xid));
        }
    }
}

package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.internal.HandedLines;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.lifecycle.internal.CheckState;
import dev.gpuvitals.health.lifecycle.internal.Lifecycle;
import dev.gpuvitals.health.lifecycle.internal.Resolutions;
import dev.gpuvitals.health.lifecycle.internal.Silences;
import dev.gpuvitals.health.log.internal.LogEvent;
import dev.gpuvitals.health.log.internal.Logs;
import dev.gpuvitals.health.logcheck.internal.DriverRecords;
import dev.gpuvitals.health.logcheck.internal.KernelLogCheck;
import dev.gpuvitals.health.logcheck.internal.LogCheck;
import dev.gpuvitals.health.logcheck.internal.LogEvidence;
import dev.gpuvitals.health.logcheck.internal.NodeView;
import dev.gpuvitals.health.logcheck.internal.SourceXids;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.pcie.internal.PcieRecords;
import dev.gpuvitals.health.rule.internal.BuiltInRules;
import dev.gpuvitals.health.rule.internal.RuleSet;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes evidence to the checks, and their answers through the lifecycle to a report. {@code serve} steps it until it stops;
 * {@code doctor} and {@code explain} step it until every check has answered once. One thread owns it, and gives it the
 * time.
 */
final class Orchestrator implements AutoCloseable {
    static final long SECOND = 1_000_000;

    /** The longest that one look at a host waits for the end of its logs. */
    private static final long LOG_DEADLINE = 10 * SECOND;

    /** One log's finding may confirm another's, and a fault that ends changes what its burst says. */
    private static final int MAX_PASSES = 4;

    /** How often the logs' checks are asked while nothing has happened and they remember nothing. */
    private static final long IDLE_JUDGING = 30 * SECOND;

    private final Setup setup;
    private final CheckInputs around;
    private final Observer observer;
    private final Resolutions resolutions = new Resolutions();
    private final Lifecycle lifecycle = new Lifecycle(resolutions);
    private final Silences silences;
    private final DriverRecords driver;
    private final LogEvidence evidence;
    private final KernelLogCheck kernel;
    private final OwnReset reset;
    private final CheckSet checks;
    private final CheckRunner runner;
    private final LedgerFeed history;
    private final Reporter reporter;
    private long nextSecond = Long.MIN_VALUE;
    private long nextRecheck = Long.MIN_VALUE;
    private long nextJudging = Long.MIN_VALUE;
    private boolean changed;

    /** The telemetry of the step under way, once something has asked for it. */
    private @Nullable Telemetry ofStep;

    /**
     * Starts with what the journal holds, and reads nothing until {@link #begin}.
     *
     * @param wake called from any thread when there is something for {@link #step} to do
     */
    Orchestrator(Setup setup, CheckInputs around, Logs logs, SourceXids sourceXids, Observer observer, Runnable wake) {
        this.setup = setup;
        this.around = around;
        this.observer = observer;
        Snapshot saved = setup.saved();
        Moment start = setup.boot().start();
        history = new LedgerFeed(setup, resolutions, around.threads());
        FaultLedger.Releases released = (fault, severity, why) -> {
            history.released(fault, severity, why);
            resolutions.note(fault, why);
            observer.released(fault, severity, why);
        };
        Map<Integer, Severity> severities = setup.settings().xidSeverities();
        FaultLedger ledger = setup.looksOnce()
                ? FaultLedger.forOneLook(severities, released)
                : new FaultLedger(severities, released);
        driver = new DriverRecords(saved, setup.boot().id(), start, ledger, observer);
        evidence = new LogEvidence(logs, saved.logs(), driver, sourceXids, released, (match, first) -> {
            history.matched(match);
            observer.matched(match, first);
        });
        PcieRecords pcie = new PcieRecords(setup.host(), saved.incidents());
        reset = new OwnReset(pcie);
        evidence.passOver(reset::caused);
        kernel = new KernelLogCheck(
                setup.origin(),
                BuiltInRules.load(setup::isOn),
                driver,
                pcie,
                saved.logs().tallies(),
                released,
                setup::hasGpusOnBus,
                around.workloads(),
                setup.railRecords(),
                setup.isOn(KernelLogCheck.NAME) ? null : Setup.SWITCHED_OFF);
        silences = new Silences(saved.silences());
        silences.update(Optional.empty(), start.wall());
        runner = new CheckRunner(around.threads(), setup.looksOnce(), wake);
        checks = new CheckSet(setup, kernel, evidence, runner, lifecycle);
        reporter =
                new Reporter(setup, lifecycle, silences, around.workloads(), kernel::identify, pcie::carries, history);
        checks.use(setup.settings().rules(), () -> view(start, Telemetry.OFF));
        SavedFindings.ofChecks(saved, check -> lifecycle.find(check).isEmpty())
                .forEach((check, findings) ->
                        findings.forEach(gone -> resolutions.note(gone.key(), Resolutions.CHECK_GONE)));
    }

    void begin() {
        evidence.start();
    }

    /**
     * Does what is due, and tells how the report may have changed.
     *
     * @param clock for periods and deadlines, in microseconds. In one look it runs on while {@code now} stands still
     */
    Change step(Moment now, long clock) {
        ofStep = null;
        history.at(now);
        LogEvidence.News read = evidence.read(now, checks.isPatient(now));
        if (setup.looksOnce() && awaitsEndOfLogs(clock)) {
            return Change.NONE;
        }
        runner.collect(clock, (check, outcome) -> {
            if (!reset.isUnderWay()) {
                take(check, observer.answered(check.spec(), outcome), now);
            }
        });
        changed |= lifecycle.settle(now);
        boolean newSecond = now.micros() >= nextSecond;
        if (newSecond) {
            nextSecond = (Math.floorDiv(now.micros(), SECOND) + 1) * SECOND;
            changed |= silences.update(around.cluster().silences(), now.wall());
            if (!setup.looksOnce()) {
                if (history.isDue(now)) {
                    reporter.noteWorkloads(telemetryOfStep(), now.wall());
                    changed |= history.look(now, telemetryOfStep(), kernel.namedGpus());
                }
            }
        }
        boolean fault = false;
        // Repeats of a fault can wait for the next second.
        nextJudging = read == LogEvidence.News.REPEAT ? Long.MIN_VALUE : nextJudging;
        boolean due = newSecond && (now.micros() >= nextJudging || isTimed());
        if (changed || due || read.compareTo(LogEvidence.News.REPEAT) > 0 || checks.awaitsLogs()) {
            nextJudging = now.micros() + IDLE_JUDGING;
            Change logged = judgeLogs(now, check -> !checks.awaitsBacklog(check, now, around.telemetry()));
            fault = logged == Change.FAULT || (logged == Change.SOME && read == LogEvidence.News.FAULT);
            changed |= logged != Change.NONE;
        }
        if (fault) {
            recheck(now);
        }
        if (read == LogEvidence.News.FAULT) {
            Set<String> handed = kernel.handedLines().keySet();
            runner.hasten(spec -> handed.contains(HandedLines.key(spec.name())), clock);
        }
        if (!reset.isUnderWay()) {
            runner.launch(clock, () -> observe(now));
        }
        Change change = fault ? Change.FAULT : changed ? Change.SOME : Change.NONE;
        changed = false;
        return change;
    }

    /** When to step again at the latest, unless woken. */
    long nextStep(long clock) {
        if (reset.isUnderWay()) {
            return clock + SECOND;
        }
        long next = Math.min(runner.nextLook(clock), isTimed() ? nextSecond : Long.MAX_VALUE);
        return evidence.isCatchingUp() || checks.awaitsLogs() ? Math.min(next, clock + SECOND / 20) : next;
    }

    /** Runs the checks that read telemetry or GPUs soon, though at most twice a second. */
    void recheck(Moment now) {
        long at = Math.max(now.micros(), nextRecheck);
        runner.hasten(spec -> spec.trigger() == Check.Trigger.GPU_NEWS, at);
        if (at == now.micros()) {
            nextRecheck = at + SECOND / 2;
        }
        changed = true;
    }

    /**
     * Runs no check until {@link #endReset}. The GPUs may leave the bus meanwhile, and a site's script that opened one would
     * make the reset fail. What stands is kept.
     */
    void beginReset(Set<PciAddress> gpus, Moment now) {
        read(now);
        reset.begin(gpus, now);
        for (CheckState state : lifecycle.states()) {
            if (state.spec().trigger() == Check.Trigger.GPU_NEWS) {
                var unused = state.accept(new Outcome.Unknown("a GPU is being reset"), now);
            }
        }
        changed = true;
    }

    void endReset(Moment now) {
        read(now);
        reset.end(now);
        runner.hasten(spec -> spec.trigger().canHurry(), now.micros());
        changed = true;
    }

    void useRules(RuleSet rules, Moment now) {
        checks.use(rules, () -> view(now, around.telemetry().get()));
        changed = true;
    }

    /** Adds a check of pasted state, which is known only once the logs have been read. */
    void add(Check check, Moment now) {
        checks.add(check, () -> view(now, around.telemetry().get()));
        changed = true;
    }

    /** Ends what waits for the operator's word, and returns the findings that no longer stand. */
    List<Finding> clear(Predicate<Finding> asked, Moment now) {
        read(now);
        judgeLogs(now, check -> true);
        List<Finding> before = report().findings();
        Set<Finding.Key> ended = new HashSet<>(lifecycle.clear(before, asked));
        judgeLogs(now, check -> true);
        report().findings().forEach(standing -> ended.remove(standing.key()));
        runner.hasten(spec -> spec.trigger().canHurry() || !state(spec).hasAnswered(), now.micros());
        return before.stream().filter(finding -> ended.contains(finding.key())).toList();
    }

    /** Takes in what the logs have yielded, and judges nothing. */
    void read(Moment now) {
        history.at(now);
        var unused = evidence.read(now, checks.isPatient(now));
    }

    /** A saved log is about to show a reboot, which will end its faults. The GPUs' ledger takes them first. */
    void beforeLoggedReboot(Moment now) {
        if (evidence.hasMemory()) {
            judgeLogs(now, check -> true);
            var unused = report();
        }
        history.logRebooted();
    }

    /** Lets the faults so far of these repeat offenders count no more, and returns the findings that end. */
    List<Finding> forgive(Predicate<Finding> asked, Moment now) {
        List<Finding> ended = report().findings().stream()
                .filter(finding -> finding.reasonName().equals(LaterReasons.REPEAT_OFFENDER))
                .filter(asked)
                .toList();
        history.change(keeper -> keeper.forgive(
                offender -> ended.stream().anyMatch(finding -> finding.key().equals(offender.key())), now.wall()));
        return ended;
    }

    /** Takes time in which the agent did not run off every deadline and grace. */
    void discount(long lostMicros) {
        runner.discount(lostMicros);
        lifecycle.discount(Duration.of(lostMicros, ChronoUnit.MICROS));
    }

    boolean allAnswered() {
        return lifecycle.allAnswered();
    }

    /** Any one thread may ask. */
    boolean logHasMoved() {
        return evidence.hasMoved();
    }

    Report report() {
        return report(around.telemetry().get());
    }

    Report report(Telemetry telemetry) {
        history.identify(telemetry, kernel.namedGpus());
        return reporter.report(checks, telemetry, driver.ledger().faults());
    }

    Snapshot snapshot(List<Incident> incidents) {
        return new Snapshot(
                driver.boot(),
                driver.cursor(),
                setup.roster().recall(),
                driver.ledger().faults(),
                lifecycle.polled(),
                incidents,
                evidence.memory(),
                silences.all(),
                lifecycle.expiries(),
                setup.knownRails(),
                history.ledger());
    }

    LedgerFeed history() {
        return history;
    }

    Silences silences() {
        return silences;
    }

    Resolutions resolutions() {
        return resolutions;
    }

    /** What one check has raised, before diagnosis. */
    List<Finding> findingsOf(String check) {
        return lifecycle.find(check).map(CheckState::findings).orElse(List.of());
    }

    @Override
    public void close() {
        evidence.close();
        runner.close();
    }

    /** A later line may cure an earlier one. */
    private boolean awaitsEndOfLogs(long clock) {
        return evidence.isCatchingUp() && clock - setup.boot().start().micros() < LOG_DEADLINE;
    }

    /** Whether time alone can change the report. */
    private boolean isTimed() {
        return lifecycle.hasExpiring()
                || evidence.hasMemory()
                || !silences.all().isEmpty();
    }

    private Telemetry telemetryOfStep() {
        if (ofStep == null) {
            ofStep = around.telemetry().get();
        }
        return ofStep;
    }

    private Observation observe(Moment now) {
        Telemetry telemetry = telemetryOfStep();
        // One look has waited for samples since its moment, and they must not seem to come from the future.
        Instant wall = setup.mode() == Observation.Mode.ONCE ? Instant.now() : now.wall();
        Map<String, List<Finding>> standing = new HashMap<>(observer.standing(lifecycle));
        standing.putAll(kernel.handedLines());
        return setup.observe(wall, telemetry, around.cluster(), driver.ledger().containedErrors(), standing);
    }

    private void take(Check check, Outcome outcome, Moment now) {
        Check.Spec spec = check.spec();
        CheckState state = state(spec);
        int leaving = state.leaving().size();
        changed |= state.accept(outcome, now);
        if (state.isQuiet()) {
            return;
        }
        Predicate<Check.Spec> others =
                other -> !other.equals(spec) && other.trigger().canHurry();
        if (state.hasRipened(now)) {
            // Its cause or its effects may be waiting for a slower check.
            runner.hasten(others, now.micros());
        } else if (state.leaving().size() > leaving) {
            runner.hasten(others.and(other -> !state(other).findings().isEmpty()), now.micros());
        }
        if (state.isUnsettled() && spec.trigger().canHurry()) {
            runner.hasten(spec::equals, now.plus(CheckState.FIRST_HOLD).micros());
        }
    }

    /** Asks the checks that read logs, and ends what has outlived its time. */
    private Change judgeLogs(Moment now, Predicate<LogCheck> ready) {
        List<LogCheck> asked = evidence.checks().stream().filter(ready).toList();
        List<LogCheck> first = asked.stream()
                .filter(check -> !state(check.spec()).hasAnswered())
                .toList();
        Telemetry telemetry = around.telemetry().get();
        int pass = 0;
        for (boolean again = true; again && pass < MAX_PASSES; pass += again ? 1 : 0) {
            NodeView node = view(now, telemetry);
            again = false;
            for (LogCheck check : asked) {
                Outcome reading = observer.answered(check.spec(), check.reading(evidence::status, node));
                again |= state(check.spec()).accept(reading, check.sightings(node), now);
            }
            again |= lifecycle.expire(now);
        }
        if (first.stream().anyMatch(check -> !state(check.spec()).findings().isEmpty())) {
            return Change.FAULT;
        }
        return pass > 0 ? Change.SOME : Change.NONE;
    }

    private NodeView view(Moment now, Telemetry telemetry) {
        return new NodeView(
                setup.origin(),
                now,
                driver.firstRun(),
                lifecycle.raised().values().stream().flatMap(List::stream).toList(),
                lifecycle.witnesses(),
                lifecycle.allAnswered(),
                setup.roster().recall(),
                telemetry);
    }

    private CheckState state(Check.Spec check) {
        return lifecycle.state(check.name());
    }

    /** What a step did to the report. */
    enum Change {
        NONE,
        SOME,
        /** A log shows that a fault began or ended, which must wait for nothing. */
        FAULT
    }

    /** What one command adds to the common work. Every call comes on the orchestrator's thread. */
    interface Observer extends DriverRecords.Listener {
        /** A rule matched. {@code first} is false for a mere repeat. */
        default void matched(LogEvent.Match match, boolean first) {}

        /** Evidence has shown that a logged fault is over. */
        default void released(Finding.Key fault, Severity severity, String why) {}

        /** Hears a check's answer, and returns the one to go by. */
        default Outcome answered(Check.Spec check, Outcome outcome) {
            return outcome;
        }

        /** The findings that the checks are told they have raised. */
        default Map<String, List<Finding>> standing(Lifecycle lifecycle) {
            return lifecycle.raised();
        }
    }
}

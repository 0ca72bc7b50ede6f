package dev.gpuvitals.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.KmsgRecord;
import dev.gpuvitals.health.kernel.LoggedFault;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.ledger.internal.FaultEvidence;
import dev.gpuvitals.health.ledger.internal.GpuEvent;
import dev.gpuvitals.health.ledger.internal.GpuIdentity;
import dev.gpuvitals.health.ledger.internal.GpuLedger;
import dev.gpuvitals.health.ledger.internal.GpuRecord;
import dev.gpuvitals.health.ledger.internal.LedgerKeeper;
import dev.gpuvitals.health.ledger.internal.MemoryCount;
import dev.gpuvitals.health.ledger.internal.RepeatRule;
import dev.gpuvitals.health.lifecycle.internal.Resolutions;
import dev.gpuvitals.health.log.internal.LogEvent;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.thread.internal.Runner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Feeds the GPUs' ledger from what the orchestrator sees, and gives back the repeat offenders. The orchestrator's thread
 * owns it; {@link #ledger} is for any thread.
 */
final class LedgerFeed {
    /** How often names and counts are taken, and the time is looked at, while no finding changes. */
    private static final Duration PERIOD = Duration.ofSeconds(5);

    /** How often they are taken although they are the same, for the time at which each GPU last answered. */
    private static final Duration FULL_LOOK = Duration.ofMinutes(5);

    private final Setup setup;
    private final Resolutions resolutions;
    private final LedgerKeeper keeper;
    private final ListedGpus listing;
    private final Set<PciAddress> drilled = new HashSet<>();

    /** For a saved log, the latest time in it. */
    private Instant now;

    private long toldBootSecond = Instant.MIN.getEpochSecond();
    private int savedBoots;
    private long nextLook = Long.MIN_VALUE;
    private long nextFullLook = Long.MIN_VALUE;
    private List<Object> lastInputs = List.of();
    private List<Finding> offenders = List.of();
    private volatile GpuLedger ledger;

    LedgerFeed(Setup setup, Resolutions resolutions, Runner threads) {
        this.setup = setup;
        this.resolutions = resolutions;
        GpuLedger saved = setup.saved().ledger();
        keeper = new LedgerKeeper(
                saved, setup.settings().repeats().over(setup.looksOnce() ? saved.rule() : RepeatRule.DEFAULT));
        listing = new ListedGpus(setup.host(), threads);
        now = Instant.EPOCH;
        if (isSavedLog()) {
            logRebooted();
        }
        at(setup.boot().start());
        ledger = keeper.ledger();
    }

    GpuLedger ledger() {
        return ledger;
    }

    /** Gives it the time. */
    void at(Moment moment) {
        if (!isSavedLog()) {
            now = moment.wall();
            long bootSecond = now.getEpochSecond() - moment.micros() / Orchestrator.SECOND;
            // Rounding alone moves it by one.
            if (Math.abs(bootSecond - toldBootSecond) > 1) {
                toldBootSecond = bootSecond;
                keeper.inBoot(setup.boot().id(), moment.backTo(0).wall(), now);
            }
        }
    }

    void matched(LogEvent.Match match) {
        if (isSavedLog() && match.at().wall().isAfter(now)) {
            now = match.at().wall();
        }
        KmsgRecord record = match.record();
        if (record != null && (!record.fromKernel() || !drilled.isEmpty())) {
            Optional.ofNullable(match.groups().get("pci"))
                    .flatMap(PciAddress::parse)
                    .ifPresent(record.fromKernel() ? drilled::remove : drilled::add);
        }
    }

    /** A saved log shows that its host booted again. */
    void logRebooted() {
        keeper.inBoot(Integer.toString(++savedBoots), now, now);
    }

    /** Evidence has ended a logged fault. */
    void released(Finding.Key fault, Severity severity, String why) {
        PciAddress slot = fault.pci();
        if (slot != null && severity == Severity.CRITICAL) {
            if (FaultLedger.provesReset(why)) {
                keeper.resetSeen(slot, why, now);
            } else if (why.equals(FaultLedger.HARMLESS)) {
                keeper.withdraw(slot, fault.reasonName());
            }
        }
    }

    /** Whether it is time for {@link #look}. That comes with the checks of the readings, which need the telemetry too. */
    boolean isDue(Moment moment) {
        return moment.micros() >= nextLook;
    }

    /** Takes names and counts, and tells whether the report may have changed. */
    boolean look(Moment moment, Telemetry telemetry, List<GpuIdentity> logged) {
        long period = TimeUnit.MICROSECONDS.convert(PERIOD);
        nextLook = (Math.floorDiv(moment.micros(), period) + 1) * period;
        if (needsListing(telemetry)) {
            listing.refresh(moment);
        }
        List<Object> inputs = inputs(telemetry, logged);
        if (inputs.equals(lastInputs) && offenders.isEmpty() && moment.micros() < nextFullLook) {
            return false;
        }
        lastInputs = inputs;
        nextFullLook = moment.plus(FULL_LOOK).micros();
        List<GpuIdentity> before = identities();
        identify(telemetry, logged);
        noteAnswers(telemetry);
        return !identities().equals(before) || !ledger.offenders(now).equals(offenders);
    }

    void identify(Telemetry telemetry, List<GpuIdentity> logged) {
        // A copy's ledger was kept by the driver's own word, which its files can add nothing to.
        boolean settled = setup.mode() == Observation.Mode.OFFLINE
                && setup.saved().ledger().boot().equals(setup.boot().id())
                && setup.saved().ledger().gpus().stream().anyMatch(setup.saved().ledger()::isPresent);
        if (setup.looksOnce() && needsListing(telemetry) && !settled) {
            listing.await(setup.boot().start());
        }
        keeper.identify(telemetry, needsListing(telemetry) ? listing.gpus() : List.of(), logged, now);
        takeLedger();
    }

    /**
     * Takes the standing findings, and returns the repeat offenders.
     *
     * @param diagnosed the report without them
     */
    List<Finding> count(Report diagnosed, boolean allAnswered, List<LoggedFault> logged, Telemetry telemetry) {
        // The agent keeps a finding while its check cannot see. One look has nothing to keep.
        boolean blind = setup.looksOnce()
                && diagnosed.allConditions().stream()
                        .anyMatch(condition -> condition.name().equals(ConditionType.GPU.label())
                                && condition.status() == Condition.Status.UNKNOWN);
        keeper.count(
                new FaultEvidence(
                        diagnosed.findings(),
                        allAnswered && !blind,
                        logged,
                        drilled,
                        setup.roster().recall().size(),
                        isSavedLog()),
                key -> key.map(resolutions::of).orElse(Resolutions.EVIDENCE_GONE),
                now);
        noteAnswers(telemetry);
        List<Finding> earlier = offenders;
        offenders = ledger.offenders(now);
        for (Finding was : earlier) {
            if (offenders.stream().noneMatch(is -> is.key().equals(was.key()))) {
                resolutions.note(was.key(), whyEnded(was));
            }
        }
        return offenders;
    }

    /** The GPU with the UUID and serial number that the ledger has for it, which outlast its loss. */
    Subject name(Subject gpu) {
        Subject bare = new Subject(gpu.kind(), gpu.name(), gpu.slot(), gpu.function(), gpu.uuid(), null);
        return Optional.ofNullable(gpu.slot())
                .filter(slot -> gpu.kind() == Subject.Kind.GPU)
                .flatMap(ledger::at)
                .map(GpuRecord::identity)
                .filter(known -> gpu.uuid() == null || gpu.uuid().equalsIgnoreCase(known.uuid()))
                .map(known -> bare.knownAs(null, known.uuid(), known.serial()))
                .orElse(gpu);
    }

    /** Has the keeper take an operator's or the agent's word. */
    void change(Consumer<LedgerKeeper> change) {
        change.accept(keeper);
        takeLedger();
    }

    /** All that a look goes by, but the time. */
    private List<Object> inputs(Telemetry telemetry, List<GpuIdentity> logged) {
        List<Object> inputs = new ArrayList<>(List.of(ledger, telemetry.state(), logged, listing.gpus()));
        for (Telemetry.Gpu gpu : telemetry.gpus()) {
            Collections.addAll(
                    inputs,
                    gpu.index(),
                    gpu.uuid(),
                    gpu.pci(),
                    gpu.model(),
                    gpu.presence(),
                    gpu.serial(),
                    gpu.vbios(),
                    gpu.driver(),
                    MemoryCount.of(gpu));
        }
        return inputs;
    }

    private void noteAnswers(Telemetry telemetry) {
        Stream.concat(
                        telemetry.gpus().stream()
                                .filter(gpu -> gpu.presence() == Telemetry.Presence.UP)
                                .map(Telemetry.Gpu::pci),
                        listing.gpus().stream()
                                .filter(gpu -> gpu.uuid() != null && needsListing(telemetry))
                                .map(GpuIdentity::slot)
                                // A listing gives no counts, so it must not make those of an earlier source seem
                                // current.
                                .filter(slot -> ledger.at(slot)
                                        .filter(gpu -> gpu.memory().isEmpty())
                                        .isPresent()))
                .forEach(slot -> keeper.answers(slot, now));
        takeLedger();
    }

    private String whyEnded(Finding offender) {
        Optional<GpuRecord> same = ledger.at(requireNonNull(offender.pci()))
                .filter(gpu -> offender.subject().uuid() == null
                        || offender.subject().uuid().equals(gpu.identity().uuid()));
        if (same.isEmpty()) {
            return "the GPU was swapped or moved";
        }
        List<GpuEvent> events = same.get().events();
        return !events.isEmpty() && events.get(events.size() - 1).kind() == GpuEvent.Kind.CLEARED
                ? Resolutions.CLEARED
                : "too few of its faults count any more";
    }

    /** With the driver hung or let go of, its files are left alone too. */
    private static boolean needsListing(Telemetry telemetry) {
        return telemetry.gpus().isEmpty()
                && (telemetry.state() == Telemetry.State.OFF || telemetry.state() == Telemetry.State.BLIND);
    }

    /** An equal ledger leaves the old instance in place, which makes the comparisons of each round free. */
    private void takeLedger() {
        GpuLedger next = keeper.ledger();
        if (!next.equals(ledger)) {
            ledger = next;
        }
    }

    private List<GpuIdentity> identities() {
        return ledger.gpus().stream().map(GpuRecord::identity).toList();
    }

    private boolean isSavedLog() {
        return setup.host() == null;
    }
}

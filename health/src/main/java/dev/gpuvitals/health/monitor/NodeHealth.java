package dev.gpuvitals.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.diagnosis.Diagnosis;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins the polled checks and the kernel log into one report. It has no thread and no clock; one thread owns it. */
final class NodeHealth {
    private static final int MAX_WORKLOADS = 32;

    private final Map<String, CheckState> states = new LinkedHashMap<>();
    private final List<CheckSummary> switchedOff = new ArrayList<>();
    private final LoggedHealth logged;
    private final Roster roster;
    private final boolean countIsGiven;
    private final Function<PciAddress, List<String>> workloads;

    /** The last findings, so that one keeps naming the workloads that its fault has killed. */
    private Map<Finding.Key, Finding> known = new HashMap<>();

    /** Shown in place of the log's findings until its backlog is read, since a later record may cure an earlier one. */
    private @Nullable List<Finding> beforeBacklog;

    NodeHealth(Setup setup, LoggedHealth logged, Function<PciAddress, List<String>> workloads) {
        this.logged = logged;
        this.roster = setup.roster();
        this.countIsGiven = setup.settings().checks().expectedGpus().isPresent();
        this.workloads = workloads;
        for (Check check : setup.checks()) {
            Check.Spec spec = check.spec();
            if (setup.isOn(spec.name())) {
                Duration grace = setup.mode() == Observation.Mode.CONTINUOUS ? spec.grace() : Duration.ZERO;
                states.put(
                        spec.name(),
                        new CheckState(spec, grace, setup.saved().standing().getOrDefault(spec.name(), List.of())));
            } else {
                switchedOff.add(
                        new CheckSummary(spec.name(), CheckSummary.Result.SKIPPED, "switched off by --disable-checks"));
            }
        }
        setup.saved().incidents().stream()
                .filter(Incident::isOpen)
                .map(Incident::finding)
                .forEach(open -> known.put(open.key(), open));
        beforeBacklog = logFindings(Telemetry.OFF);
    }

    CheckState state(String check) {
        return requireNonNull(states.get(check));
    }

    /** Raises and releases the findings that are due, and tells whether there were any. */
    boolean settle(Moment now) {
        return Turnover.settle(states.values(), now);
    }

    /** Takes time in which the agent did not run off every grace. */
    void discount(Duration lost) {
        states.values().forEach(state -> state.discount(lost));
    }

    boolean allAnswered() {
        return states.values().stream().allMatch(CheckState::hasAnswered);
    }

    void backlogRead() {
        beforeBacklog = null;
    }

    LiveEvidence evidence(Telemetry telemetry) {
        return new LiveEvidence(polledFindings(), roster.recall(), telemetry);
    }

    Report report(Telemetry telemetry) {
        List<Finding> polled = polledFindings();
        List<Finding> fromLog = beforeBacklog == null ? logFindings(telemetry) : beforeBacklog;
        Report bare = new Diagnosis(
                        Stream.concat(polled.stream(), fromLog.stream()).toList())
                .report(summaries(fromLog), unseen());
        List<Finding> findings =
                bare.findings().stream().map(this::withWorkloads).toList();
        known = findings.stream().collect(Collectors.toMap(Finding::key, finding -> finding));
        return new Report(bare.status(), bare.conditions(), findings, bare.checks());
    }

    /**
     * Releases what waits for the operator's word: faults from the log, with their effects there; a missing GPU; and
     * findings that stand only because their check cannot see. One that a check still sees stays.
     */
    List<Finding> clear(Predicate<Finding.Key> asked, Telemetry telemetry) {
        List<Finding> before = report(telemetry).findings();
        Diagnosis diagnosis = new Diagnosis(before);
        Set<Finding.Key> wanted = before.stream()
                .filter(finding -> asked.test(finding.key())
                        || asked.test(diagnosis.rootOf(finding).key()))
                .map(Finding::key)
                .collect(Collectors.toSet());
        Set<Finding.Key> released = new HashSet<>();
        logged.ledger().findings(fault -> false).stream()
                .map(Finding::key)
                .filter(key -> (asked.test(key) || wanted.contains(key)) && !accountsForCount(key))
                .forEach(released::add);
        logged.ledger().releaseFindings(released::contains, Resolutions.CLEARED);
        backlogRead();
        for (CheckState state : states.values()) {
            boolean blind = state.blindness().isPresent();
            Set<Finding.Key> dropped = state.findings().stream()
                    .map(Finding::key)
                    .filter(key -> asked.test(key) && (blind || (key.reason() == Reason.GPU_MISSING && !countIsGiven)))
                    .collect(Collectors.toSet());
            dropped.stream().filter(key -> key.reason() == Reason.GPU_MISSING).forEach(key -> roster.forget(key.pci()));
            state.drop(dropped::contains);
            released.addAll(dropped);
        }
        report(telemetry).findings().forEach(standing -> released.remove(standing.key()));
        return before.stream()
                .filter(finding -> released.contains(finding.key()))
                .toList();
    }

    /** The checks' standing findings, by check. */
    Map<String, List<Finding>> standing() {
        Map<String, List<Finding>> standing = new LinkedHashMap<>();
        states.forEach((name, state) -> standing.put(name, state.findings()));
        return standing;
    }

    Snapshot snapshot(List<Incident> incidents) {
        return new Snapshot(
                logged.boot(), logged.cursor(), roster.recall(), logged.ledger().faults(), standing(), incidents);
    }

    /** Without its Xid 94, an error count that a check still sees would turn critical. */
    private boolean accountsForCount(Finding.Key logged) {
        return logged.reason() == Reason.GPU_MEMORY_ERROR
                && polledFindings().stream()
                        .anyMatch(finding -> finding.key().equals(logged) && finding.severity() == Severity.WARNING);
    }

    private List<Finding> polledFindings() {
        return states.values().stream()
                .flatMap(state -> state.findings().stream())
                .toList();
    }

    private List<Finding> logFindings(Telemetry telemetry) {
        // One container with libraries of its own logs a mismatch on a healthy node, so the record only backs up a
        // check.
        boolean mismatch =
                polledFindings().stream().anyMatch(finding -> finding.reason() == Reason.DRIVER_VERSION_MISMATCH);
        return logged.ledger().findings(evidence(telemetry)::agrees).stream()
                .filter(finding -> mismatch || finding.reason() != Reason.DRIVER_VERSION_MISMATCH)
                .toList();
    }

    private Finding withWorkloads(Finding finding) {
        Finding was = known.get(finding.key());
        List<String> named = was == null ? List.of() : was.workloads();
        PciAddress gpu = finding.pci();
        boolean struckAgain = was == null || named.isEmpty() || !was.evidence().equals(finding.evidence());
        List<String> present = gpu != null && struckAgain ? workloads.apply(gpu) : List.of();
        return finding.withWorkloads(Stream.of(finding.workloads(), present, named)
                .flatMap(List::stream)
                .distinct()
                .limit(MAX_WORKLOADS)
                .toList());
    }

    private List<CheckSummary> summaries(List<Finding> fromLog) {
        List<Finding.Key> faults = fromLog.stream()
                .filter(finding -> finding.severity() != Severity.INFO)
                .map(Finding::key)
                .toList();
        Stream<CheckSummary> running = states.values().stream()
                .map(CheckState::summary)
                .map(summary -> summary.name().equals(KernelLogCheck.NAME) && !faults.isEmpty()
                        ? new CheckSummary(summary.name(), CheckSummary.Result.FAILED, CheckState.reasons(faults))
                        : summary);
        return Stream.concat(running, switchedOff.stream()).toList();
    }

    private Map<ConditionType, String> unseen() {
        Map<ConditionType, String> unseen = new HashMap<>();
        for (CheckState state : states.values()) {
            state.blindness()
                    .ifPresent(why -> covered(state)
                            .forEach(type -> unseen.putIfAbsent(
                                    type, "The check " + state.spec().name() + " cannot tell: " + why)));
        }
        return unseen;
    }

    private static List<ConditionType> covered(CheckState state) {
        if (state.spec().name().equals(KernelLogCheck.NAME)) {
            return KernelLogCheck.CONDITIONS;
        }
        // Any check may give a warning.
        return state.hasAnswered()
                ? List.of(state.spec().condition())
                : List.of(state.spec().condition(), ConditionType.DEGRADED);
    }
}

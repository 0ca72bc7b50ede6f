package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.diagnosis.Diagnosis;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.kernel.LoggedFault;
import dev.gpuvitals.health.lifecycle.internal.CheckState;
import dev.gpuvitals.health.lifecycle.internal.Lifecycle;
import dev.gpuvitals.health.lifecycle.internal.Silences;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.rdma.internal.RailReadings;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the standing findings into a report: names their devices, links their causes, and judges the conditions. */
final class Reporter {
    private final Lifecycle lifecycle;
    private final Silences silences;
    private final HitWorkloads workloads;
    private final UnaryOperator<Subject> loggedNames;
    private final BiPredicate<Subject, Subject> carries;
    private final LedgerFeed history;
    private final Optional<HostRoot> listing;
    private final Instant watchedSince;
    private final boolean offline;
    private final Optional<String> hostName;

    /** The last findings, so that one keeps naming the workloads that it has killed and a GPU that is now gone. */
    private Map<Finding.Key, Finding> known = new HashMap<>();

    Reporter(
            Setup setup,
            Lifecycle lifecycle,
            Silences silences,
            Function<PciAddress, List<String>> workloads,
            UnaryOperator<Subject> loggedNames,
            BiPredicate<Subject, Subject> carries,
            LedgerFeed history) {
        this.history = history;
        this.carries = carries;
        this.loggedNames = loggedNames;
        // In the agent, a source that is still starting will name the GPUs better.
        listing = Optional.ofNullable(setup.host()).filter(host -> setup.looksOnce());
        this.lifecycle = lifecycle;
        this.silences = silences;
        this.workloads = new HitWorkloads(
                workloads,
                (part, gpu) ->
                        isRailOf(setup.host(), part, gpu) || carries.test(part, Subject.at(Subject.Kind.GPU, gpu)));
        watchedSince = setup.watchedSince();
        offline = setup.mode() == Observation.Mode.OFFLINE;
        hostName = setup.hostName();
        setup.saved().incidents().stream()
                .filter(Incident::isOpen)
                .map(Incident::finding)
                .forEach(open -> known.put(open.key(), open));
    }

    /** The report as of now. */
    Report report(CheckSet checks, Telemetry telemetry, List<LoggedFault> logged) {
        String host = hostName.orElse(null);
        List<Finding> named = lifecycle.findings().stream()
                .map(finding -> finding.about(history.name(identify(finding.subject(), telemetry))))
                .toList();

        Report present = diagnose(checks, named);
        List<Finding> offenders = history.count(present, lifecycle.allAnswered(), logged, telemetry);
        Report bare = offenders.isEmpty()
                ? present
                : diagnose(
                        checks,
                        Stream.concat(named.stream(), offenders.stream()).toList());
        workloads.meet(telemetry);
        List<Finding> findings = bare.findings().stream()
                .map(finding -> finding.withWorkloads(workloads.of(finding, known.get(finding.key()))))
                .map(finding -> finding.withHost(host))
                .toList();
        known = findings.stream().collect(Collectors.toMap(Finding::key, finding -> finding));
        return new Report(bare.status(), bare.allConditions(), findings, bare.checks(), bare.silences());
    }

    private Report diagnose(CheckSet checks, List<Finding> named) {
        List<Finding> raw = silences.mark(named, lifecycle.confirmations());
        List<CheckSummary> summaries = Stream.concat(
                        lifecycle.states().stream().map(CheckState::summary), checks.skipped().stream())
                .toList();
        return new Diagnosis(raw, watchedSince, carries)
                .report(summaries, unseen(checks), declared(checks, raw), silences.all());
    }

    private Subject identify(Subject subject, Telemetry telemetry) {
        if (subject.kind() != Subject.Kind.GPU || subject.slot() == null) {
            return subject;
        }
        Subject listed = listing.filter(
                        host -> subject.name() == null && telemetry.gpus().isEmpty())
                .map(host -> ListedGpus.identify(host, subject))
                .orElse(subject);
        // A repeat offender's name is from before this boot, and the GPU may have been swapped.
        Subject named = known.values().stream()
                .filter(earlier -> !earlier.reasonName().equals(LaterReasons.REPEAT_OFFENDER))
                .map(Finding::subject)
                .filter(earlier -> earlier.identity().equals(subject.identity()))
                .reduce(
                        loggedNames.apply(listed),
                        (sum, earlier) -> sum.knownAs(earlier.name(), earlier.uuid(), earlier.serial()));
        return telemetry.gpus().stream()
                .filter(gpu -> gpu.pci().equals(subject.slot()))
                .findFirst()
                .map(gpu -> named.knownAs(
                        gpu.index() < 0 ? null : "GPU " + gpu.index(),
                        gpu.uuid().isEmpty() ? null : gpu.uuid(),
                        gpu.serial().orElse(null)))
                .orElse(named);
    }

    /** See {@link HitWorkloads#look}. */
    void noteWorkloads(Telemetry telemetry, Instant now) {
        workloads.look(telemetry, now);
    }

    private static boolean isRailOf(@Nullable HostRoot host, Subject nic, PciAddress gpu) {
        return host != null
                && nic.kind() == Subject.Kind.NIC
                && RailReadings.of(host).rails().stream()
                        .anyMatch(rail ->
                                rail.pci().equals(nic.pci()) && rail.gpus().contains(gpu));
    }

    /** A site's conditions. Away from the node, one that nothing looked at is left out, since False would be a claim. */
    private List<Condition> declared(CheckSet checks, List<Finding> findings) {
        Set<String> judged = Stream.concat(
                        lifecycle.states().stream()
                                .filter(state -> state.summary().result() != CheckSummary.Result.SKIPPED)
                                .flatMap(state -> state.spec().conditions().stream()),
                        findings.stream().map(Finding::condition))
                .collect(Collectors.toSet());
        return checks.declared().stream()
                .filter(condition -> !offline || judged.contains(condition.name()))
                .toList();
    }

    /** Why each condition that cannot be judged cannot be. */
    private Map<String, String> unseen(CheckSet checks) {
        Map<String, String> unseen = new LinkedHashMap<>();
        for (CheckState state : lifecycle.states()) {
            state.blindness().ifPresent(why -> {
                String message = "The check " + state.spec().name() + " cannot tell: " + why;
                state.spec().conditions().forEach(type -> unseen.putIfAbsent(type, message));
                // Any built-in check may give a warning.
                if (!state.hasAnswered() && checks.isBuiltIn(state.spec())) {
                    unseen.putIfAbsent(ConditionType.DEGRADED.label(), message);
                }
            });
        }
        return unseen;
    }
}

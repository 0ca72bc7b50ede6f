package dev.gpuvitals.health.monitor;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.internal.Sighting;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.lifecycle.internal.CheckState;
import dev.gpuvitals.health.lifecycle.internal.Lifecycle;
import dev.gpuvitals.health.logcheck.internal.LogCheck;
import dev.gpuvitals.health.logcheck.internal.LogEvidence;
import dev.gpuvitals.health.logcheck.internal.NodeView;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.rule.internal.RuleFile;
import dev.gpuvitals.health.rule.internal.RuleSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checks in force: the built-in ones and those of a site's rules. It hands each to whatever runs it, and gives it a
 * place in the lifecycle. The orchestrator's thread owns it.
 */
final class CheckSet {
    /** The longest wait for a log's backlog, and for the samples that may prove a fault in it cured. */
    private static final Duration BACKLOG_WAIT = Duration.ofSeconds(20);

    private final Setup setup;
    private final LogCheck kernel;
    private final LogEvidence evidence;
    private final CheckRunner runner;
    private final Lifecycle lifecycle;
    private final List<Check> builtIn;
    private final long patientUntil;
    private Map<Check, CheckState> polled = Map.of();
    private Map<LogCheck, CheckState> logged = Map.of();
    private List<CheckSummary> skipped = List.of();
    private @Nullable RuleSet rules;
    private Moment changedAt;

    CheckSet(Setup setup, LogCheck kernel, LogEvidence evidence, CheckRunner runner, Lifecycle lifecycle) {
        this.setup = setup;
        this.kernel = kernel;
        this.evidence = evidence;
        this.runner = runner;
        this.lifecycle = lifecycle;
        builtIn = new ArrayList<>(setup.checks());
        changedAt = setup.boot().start();
        patientUntil = changedAt.plus(BACKLOG_WAIT).micros();
    }

    /** Replaces the site's rules. A check that has not changed goes on undisturbed. */
    void use(RuleSet site, Supplier<NodeView> node) {
        List<CheckSummary> notRun = new ArrayList<>();
        Predicate<Check.Spec> runs = spec -> {
            Optional<String> why = setup.reasonToSkip(spec, isBuiltIn(spec));
            why.ifPresent(reason -> notRun.add(new CheckSummary(spec.name(), CheckSummary.Result.SKIPPED, reason)));
            return why.isEmpty();
        };
        Map<Check, CheckState> nextPolled = new LinkedHashMap<>();
        Stream.concat(builtIn.stream(), site.files().stream().flatMap(file -> file.scripts().stream()))
                .filter(check -> runs.test(check.spec()))
                .forEach(check -> nextPolled.put(check, polled.containsKey(check) ? polled.get(check) : start(check)));
        polled = nextPolled;
        runner.use(List.copyOf(polled.keySet()));
        // What the logs remember is judged by what these checks have raised, so they come first.
        updateLifecycle();

        NodeView view = node.get();
        List<LogCheck> readers = Stream.concat(
                        Stream.of(kernel),
                        site.files().stream()
                                .filter(file -> !file.logRules().isEmpty())
                                .map(this::checkFor)
                                .filter(check -> runs.test(check.spec())))
                .toList();
        Map<LogCheck, CheckState> running = logged;
        startReaders(readers, running, view);
        // Again, since one log's finding may be what confirms a remembered line.
        startReaders(readers, running, node.get());
        evidence.use(readers);

        skipped = List.copyOf(notRun);
        rules = site;
        changedAt = view.now();
    }

    /** Does nothing if a check of its name is there. */
    void add(Check check, Supplier<NodeView> node) {
        if (!isBuiltIn(check.spec())) {
            builtIn.add(check);
            use(requireNonNull(rules), node);
        }
    }

    /** The site's conditions, each as it reads while it is False. */
    List<Condition> declared() {
        return rules == null ? List.of() : rules.conditions();
    }

    List<CheckSummary> skipped() {
        return skipped;
    }

    boolean isBuiltIn(Check.Spec check) {
        return builtIn.stream().anyMatch(own -> own.spec().name().equals(check.name()));
    }

    /** Whether some log's check has yet to answer. */
    boolean awaitsLogs() {
        for (CheckState state : logged.values()) {
            if (!state.hasAnswered()) {
                return true;
            }
        }
        return false;
    }

    /** Whether anything may still wait for a log's backlog. */
    boolean isPatient(Moment now) {
        return !evidence.sawLiveLine() && now.micros() < patientUntil;
    }

    /** Whether a check's first answer should wait, since a later line or a sample may cure an earlier line. */
    boolean awaitsBacklog(LogCheck check, Moment now, Supplier<Telemetry> telemetry) {
        if (setup.looksOnce() || requireNonNull(logged.get(check)).hasAnswered()) {
            return false;
        }
        boolean patient =
                check.equals(kernel) ? isPatient(now) : now.since(changedAt).compareTo(BACKLOG_WAIT) < 0;
        return patient && (evidence.isCatchingUp(check) || check.awaits(telemetry));
    }

    private void startReaders(List<LogCheck> readers, Map<LogCheck, CheckState> running, NodeView node) {
        Map<LogCheck, CheckState> next = new LinkedHashMap<>();
        readers.forEach(check -> next.put(
                check,
                running.containsKey(check)
                        ? running.get(check)
                        : new CheckState(check.spec(), Duration.ZERO, check.sightings(node), check::forget)));
        logged = next;
        updateLifecycle();
    }

    private LogCheck checkFor(RuleFile file) {
        return logged.keySet().stream()
                .filter(known ->
                        known.spec().name().equals(file.name()) && known.rules().equals(file.logRules()))
                .findFirst()
                .orElseGet(() -> evidence.checkFor(file));
    }

    /** It starts with what a check of its name had raised before the restart or the reload. */
    private CheckState start(Check check) {
        Check.Spec spec = check.spec();
        List<Sighting> restored = rules == null
                ? setup.saved().standing().getOrDefault(spec.name(), List.of()).stream()
                        .map(finding -> restore(spec, finding))
                        .toList()
                : lifecycle
                        .find(spec.name())
                        .filter(polled::containsValue)
                        .map(CheckState::sightings)
                        .orElse(List.of());
        return new CheckState(
                spec,
                setup.looksOnce() ? Duration.ZERO : spec.grace(),
                restored,
                seen -> check.forget(seen.finding().key()));
    }

    private Sighting restore(Check.Spec check, Finding saved) {
        Long until = setup.saved().expiries().get(saved.key());
        return until == null ? CheckState.sighting(check, saved, changedAt) : new Sighting(saved.key(), saved, until);
    }

    private void updateLifecycle() {
        lifecycle.use(Stream.concat(logged.values().stream(), polled.values().stream())
                .toList());
    }
}

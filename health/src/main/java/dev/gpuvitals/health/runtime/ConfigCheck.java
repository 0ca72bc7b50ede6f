package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Check.Spec;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.runtime.config.Effective;
import dev.gpuvitals.health.runtime.config.Reading;
import dev.gpuvitals.health.runtime.config.Sources;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Raises the reasons that lie in the runtime's config, with the file, the line and the edit to make. */
final class ConfigCheck implements Check {
    /** The grace outlasts a file that is caught half written. A round costs a few stats while nothing changes. */
    private static final Spec SPEC =
            new Spec("runtime-config", ConditionType.RUNTIME, Duration.ofSeconds(10), Duration.ofSeconds(5));

    /** A process's start time is known only to the second. */
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(2);

    /** For message and remedy together. Beyond it, who wrote the config is told only in the evidence. */
    private static final int MAX_ANSWER = 690;

    private final RuntimeLocator locator;
    private final RuntimeWatch watch;
    private final ConfigReader configs;
    private final UnitLog log;
    private final GpuRoutes routes = new GpuRoutes();

    private @Nullable ContainerRuntime versionReadFor;
    private Optional<String> loggedVersion = Optional.empty();
    private @Nullable Finding standing;

    ConfigCheck(RuntimeLocator locator, RuntimeWatch watch, ConfigReader configs, UnitLog log) {
        this.locator = locator;
        this.watch = watch;
        this.configs = configs;
        this.log = log;
    }

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Duration deadline(Observation node) {
        return RuntimeWatch.deadline(node).orElseGet(() -> Check.super.deadline(node));
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        ContainerRuntime runtime = locator.locate(node).orElse(null);
        Outcome outcome = runtime == null ? RuntimeChecks.NO_RUNTIME : judge(node, runtime);
        if (!(outcome instanceof Outcome.Unknown)) {
            standing =
                    outcome instanceof Outcome.Failed failed ? failed.findings().get(0) : null;
        }
        return outcome;
    }

    private Outcome judge(Observation node, ContainerRuntime runtime) throws IOException {
        Optional<ProbeHistory> probes = watch.history(node, runtime, Duration.ofSeconds(5));
        boolean answering = probes.filter(ProbeHistory::isAnswering).isPresent();
        if (!runtime.hasKubelet()
                && !answering
                && runtime.flavor().isContainerd()
                && runtime.daemon().isPresent()) {
            return new Outcome.Skipped("no kubelet uses this containerd");
        }
        ConfigReader.Config config = configs.read(node.host(), runtime);
        ConfigInForce inForce = inForce(node, runtime, probes, config);
        String version = runtime.flavor().isContainerd() ? version(node, runtime, probes) : "";
        // The release that last ran may since have been replaced by one that does not start.
        Optional<String> refuser = runtime.flavor().isContainerd()
                        && runtime.daemon().isEmpty()
                        && !answering
                        && config.under("").stream().anyMatch(Reading.Refused.class::isInstance)
                ? log.versionThatRefused(node, runtime.flavor())
                        .filter(release -> config.under(release).get(0) instanceof Reading.Refused)
                : Optional.empty();
        List<Reading> readings = config.under(refuser.orElse(version));
        List<Optional<ConfigFault>> verdicts = new ArrayList<>();
        for (Reading reading : readings) {
            verdicts.add(inForce.judge(reading));
        }
        if (verdicts.stream()
                        .map(verdict -> verdict.map(ConfigFault::reason))
                        .distinct()
                        .count()
                > 1) {
            return new Outcome.Unknown(
                    "what " + config.root() + " means depends on containerd's exact version, which is"
                            + " not known; give it with --runtime-version");
        }
        Optional<Effective> effective = inForce.reported()
                .or(() -> readings.get(0) instanceof Reading.Loaded loaded
                        ? Optional.of(loaded.effective())
                        : Optional.empty());
        ConfigFault fault = verdicts.get(0).orElse(null);
        if (fault == null) {
            return new Outcome.Passed(Excerpt.printable(config.root() + ": "
                    + effective.map(ConfigRules::summary).orElse("accepted by " + runtime.label())));
        }
        Optional<String> notNeeded = ToolkitPhase.notNeeded(node, fault.reason());
        if (notNeeded.isPresent()) {
            return new Outcome.Skipped(notNeeded.get());
        }
        Finding earlier = standing != null && standing.is(fault.reason()) ? standing : null;
        if (earlier == null && ToolkitPhase.isChanging(node, fault.reason(), config.lastChange())) {
            return new Outcome.Skipped("the NVIDIA runtime is not ready, but may still be being installed or removed");
        }
        if (inForce.reported().isEmpty() && effective.isPresent()) {
            fault = fault.noting("the files give " + ConfigRules.summary(effective.get()));
        }
        if (refuser.isPresent()) {
            fault = fault.noting("containerd has logged that it refuses this version");
        } else if (!version.isEmpty()) {
            fault = fault.noting("judged by the rules of containerd " + version);
        }
        Optional<Sources.Change> change = config.lastChange();
        Instant since = earlier != null ? earlier.since() : node.get(HostFacts.MOMENT);
        if (change.isPresent()) {
            String changed = change.get().file() + " was last changed ";
            Optional<String> author = ConfigAuthor.of(node, runtime, change.get());
            fault = fault.noting(changed + "at " + change.get().at().truncatedTo(ChronoUnit.SECONDS)
                    + author.map(clause -> ", " + clause).orElse(""));
            if (author.isPresent()) {
                Finding longer = fault.adding(changed + author.get()).toFinding(runtime, since);
                if (longer.message().length() + longer.remedy().length() < MAX_ANSWER) {
                    return Outcome.failed(ToolkitPodFault.explain(node, runtime.flavor(), longer));
                }
            }
        }
        return Outcome.failed(ToolkitPodFault.explain(node, runtime.flavor(), fault.toFinding(runtime, since)));
    }

    private ConfigInForce inForce(
            Observation node, ContainerRuntime runtime, Optional<ProbeHistory> probes, ConfigReader.Config config)
            throws IOException {
        Optional<ProbeHistory> alive = probes.filter(ProbeHistory::isAnswering);
        // containerd makes its socket after it has read its config. Other runtimes may be handed theirs by systemd.
        Optional<Instant> started =
                runtime.flavor().isContainerd() ? alive.flatMap(ProbeHistory::listeningSince) : Optional.empty();
        if (started.isEmpty()) {
            started = runtime.started(node).map(at -> at.plus(CLOCK_SLACK));
        }
        Instant loadedAt = started.orElse(Instant.MAX);
        boolean forGpus = runtime.hasKubelet() && !node.get(HostFacts.HOST_GPUS).isEmpty();
        return new ConfigInForce(
                new ConfigRules(node.host(), runtime, routes, forGpus),
                alive.flatMap(ProbeHistory::lastAnswer).flatMap(CriProbe.Answer::config),
                probes.filter(seen -> seen.isOutage(runtime)).isEmpty(),
                alive.isPresent(),
                config.lastChange().filter(change -> change.at().isAfter(loadedAt)));
    }

    /** Empty where nothing says. */
    private String version(Observation node, ContainerRuntime runtime, Optional<ProbeHistory> probes)
            throws IOException {
        Optional<String> answered = probes.flatMap(ProbeHistory::lastAnswer).map(CriProbe.Answer::version);
        if (answered.isPresent()) {
            return answered.get();
        }
        if (!runtime.equals(versionReadFor)) {
            versionReadFor = runtime;
            try {
                loggedVersion = log.version(node, runtime);
            } catch (AccessDeniedException needsRoot) {
                loggedVersion = Optional.empty();
            }
        }
        return loggedVersion.or(node.settings()::runtimeVersion).orElse("");
    }
}

package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Check.Spec;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.ContainerLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.known.internal.SystemPod;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.InstallGrace;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.operator.Stage;
import dev.gpuvitals.health.runtime.config.Effective;
import dev.gpuvitals.health.runtime.config.Handler;
import dev.gpuvitals.health.runtime.config.Reading;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Raises {@code GpuContainersFailing}. A tenant can make the hook fail and can write to syslog, so a line counts only
 * beside one of NVIDIA's own pods that cannot start. Beside a mere {@link Flaw} it has {@link ServiceLog#weight}.
 */
final class ContainersCheck implements Check {
    /** The grace outlasts a file that is caught half written, and a spec that follows a driver by a moment. */
    private static final Spec SPEC =
            new Spec("gpu-containers", ConditionType.RUNTIME, Duration.ofSeconds(30), Duration.ofSeconds(20));

    /** How long a logged failure counts while the state that caused it lasts. */
    private static final Duration REMEMBERED = Duration.ofDays(1);

    /** Three of the kubelet's longest waits between tries. */
    private static final Duration RETRIED = Duration.ofMinutes(15);

    private static final Duration REREAD_LOG = Duration.ofMinutes(2);

    /** The daemons and units that make sockets and specs have started by then. */
    private static final Duration BOOTING = Duration.ofMinutes(3);

    /** A new pod has no container while its image is pulled. */
    private static final Duration STARTING = Duration.ofMinutes(5);

    private static final Pattern NOT_THE_RUNTIME = Pattern.compile(
            "^FailedMount|ImagePull|(?:pull|pulling) image|CreateContainerConfigError|failed to setup network");

    private static final Pattern OF_THE_HOOK =
            Pattern.compile("nvidia-container-cli(?:\\.real)?: \\w+ error: |error executing hook \\W\\S*nvidia-c"
                    + "|create failed.{0,400}nvidia-container-runtime\\S* did not terminate successfully");

    private static final int MAX_TRIED = 50;

    /** The system pods that start through the toolkit. */
    private static final Pattern USES_TOOLKIT = Pattern.compile(
            "nvidia-(?:operator-validator|cuda-validator|device-plugin|dcgm)|nvdp-|gpu-feature-discovery|dcgm-exporter");

    private final RuntimeLocator locator;
    private final ConfigReader configs;
    private final UnitLog log;
    private final CdiFlaws cdi;
    private final TenantFailures tenants;
    private final InstallGrace grace = new InstallGrace();

    private Optional<ToolkitConfig> toolkit = Optional.empty();
    private List<String> harmless = List.of();
    private Instant harmlessAt = Instant.EPOCH;

    ContainersCheck(RuntimeLocator locator, ConfigReader configs, UnitLog log) {
        this.locator = locator;
        this.configs = configs;
        this.log = log;
        this.cdi = new CdiFlaws(new CdiGenerator(log.journalctl()));
        this.tenants = new TenantFailures(log.journalctl());
    }

    @Override
    public Spec spec() {
        return SPEC;
    }

    static Finding finding(Severity severity, Instant since, String message, List<String> evidence) {
        return LaterReasons.finding("GpuContainersFailing", severity, since, message, evidence, "");
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (node.get(HostFacts.HOST_GPUS).isEmpty()) {
            return new Outcome.Skipped("no GPU here is for containers");
        }
        GpuStack stack = stack(node);
        Instant now = node.get(HostFacts.MOMENT);
        Instant boot = node.get(HostFacts.BOOT).map(Boot::at).orElse(Instant.EPOCH);
        // What was logged before the toolkit's config was last changed may have been mended by that change.
        Instant since = Collections.max(
                List.of(boot, now.minus(REMEMBERED), stack.toolkit().modified().orElse(boot)));
        OperatorState operator = node.get(OperatorState.FACT);
        boolean driverReady = node.host().exists("/sys/module/nvidia")
                && !operator.firstUnready().equals(Optional.of(Stage.DRIVER));

        List<Flaw> flaws = new ArrayList<>(CgroupFlaws.find(stack));
        if (driverReady) {
            flaws.addAll(HookFlaws.find(stack, since));
            flaws.addAll(cdi.find(stack));
            flaws.addAll(ToolkitFlaws.find(stack));
        }
        Optional<SystemPod> stuck = driverReady ? stuckPod(node, operator) : Optional.empty();
        // A state that has done no harm so far earns a look at the log only now and then.
        List<String> states = flaws.stream().map(Flaw::seen).toList();
        boolean rested = node.mode() == Observation.Mode.CONTINUOUS
                && stuck.isEmpty()
                && states.equals(harmless)
                && Duration.between(harmlessAt, now).abs().compareTo(REREAD_LOG) < 0;
        Optional<Finding> found = rested ? Optional.empty() : judge(stack, flaws, stuck, since);
        if (driverReady && found.stream().allMatch(ContainersCheck::isNotice)) {
            Instant began = began(node);
            Optional<Finding> lost = LostGpus.find(stack).map(flaw -> flaw.toFinding(began, List.of()));
            found = Stream.of(found, lost, tenants.find(stack, since))
                    .flatMap(Optional::stream)
                    .max(Comparator.comparing(Finding::severity));
        }
        if (!rested) {
            harmless = states;
            harmlessAt = found.isEmpty() ? now : Instant.EPOCH;
        }
        if (found.isEmpty() || isNotice(found.get())) {
            grace.reset();
            return Outcome.of(
                    found.stream().toList(),
                    "nothing in the toolkit, CDI or cgroups keeps GPU containers from starting");
        }
        Optional<String> excuse = operator.present() || node.host().exists(Stage.FOLDER)
                ? grace.excuse(node)
                : Optional.of("the node has just booted").filter(why -> now.isBefore(boot.plus(BOOTING)));
        // A tenant can stage an advisory warning, so only a fault that already stands ends the grace.
        boolean stands = node.standing(SPEC).stream().anyMatch(each -> !isNotice(each) && !each.isAdvisory());
        return excuse.isPresent() && !stands
                ? new Outcome.Passed("GPU containers are not ready, but " + excuse.get())
                : Outcome.failed(found.get());
    }

    private static Instant began(Observation node) throws IOException {
        return node.standing(SPEC).stream().map(Finding::since).findFirst().orElse(node.get(HostFacts.MOMENT));
    }

    private static boolean isNotice(Finding finding) {
        return finding.severity() == Severity.INFO;
    }

    /** A flaw that the log bears out comes first, then one that needs no log, then an error that a row knows. */
    private Optional<Finding> judge(GpuStack stack, List<Flaw> flaws, Optional<SystemPod> stuck, Instant since)
            throws IOException {
        Observation node = stack.node();
        Instant now = node.get(HostFacts.MOMENT);
        Instant began = began(node);
        List<Flaw> suspects =
                flaws.stream().filter(flaw -> flaw.error().isPresent()).toList();
        Optional<Finding> logged = suspects.isEmpty() ? Optional.empty() : logged(stack, suspects, stuck, since, began);
        Optional<Flaw> certain =
                flaws.stream().filter(flaw -> flaw.error().isEmpty()).max(Comparator.comparing(Flaw::severity));
        Severity floor = certain.map(Flaw::severity).orElse(Severity.INFO);
        if (logged.filter(found -> found.severity().compareTo(floor) >= 0).isPresent()) {
            return logged;
        }
        if (floor == Severity.CRITICAL) {
            return certain.map(flaw -> flaw.toFinding(began, List.of()));
        }
        Optional<Finding> known = Optional.empty();
        if (stuck.isPresent()) {
            List<ComponentLog> recent =
                    new ArrayList<>(stuck.get().event(node).stream().toList());
            recent.addAll(
                    RuntimeLog.errors(stack, Collections.max(List.of(since, now.minus(RETRIED))), log.journalctl()));
            String seen = "a container of pod " + stuck.get().folder().qualifiedName() + " cannot start";
            Finding symptom = finding(Severity.CRITICAL, began, seen, List.of(seen));
            known = KnownErrors.cause(symptom, recent);
            known = known.isPresent() ? known : hookFailure(stack, symptom, stuck.get(), recent);
        }
        return known.or(() -> certain.map(flaw -> flaw.toFinding(began, List.of())));
    }

    /** An error of NVIDIA's hook that no row knows, or that an image can cause and that names the pod itself. */
    private static Optional<Finding> hookFailure(
            GpuStack stack, Finding symptom, SystemPod pod, List<ComponentLog> logs) throws IOException {
        for (ComponentLog log : logs) {
            for (String line : log.lines().stream()
                    .filter(OF_THE_HOOK.asPredicate())
                    .limit(MAX_TRIED)
                    .toList()) {
                Optional<Finding> known = StartFailure.ofAnyPod(symptom, new ComponentLog(log.place(), List.of(line)));
                if (known.isEmpty()) {
                    return Optional.of(
                            StartFailure.ofToolkit(stack, symptom.withEvidence(List.of(KnownErrors.quote(log, line)))));
                }
                if (line.contains(pod.folder().name())
                        || log.place().contains(pod.folder().name())) {
                    return Optional.of(symptom.explainedAs(known.get())
                            .withEvidence(known.get().evidence()));
                }
            }
        }
        return Optional.empty();
    }

    /** The gravest flaw whose error was logged. Only a system pod that cannot start shows that the error is no tenant's. */
    private Optional<Finding> logged(
            GpuStack stack, List<Flaw> suspects, Optional<SystemPod> stuck, Instant since, Instant began)
            throws IOException {
        List<ComponentLog> logs = new ArrayList<>();
        stuck.flatMap(pod -> pod.event(stack.node())).ifPresent(logs::add);
        logs.addAll(RuntimeLog.errors(stack, since, log.journalctl()));
        Severity weight = ServiceLog.weight(stack.node());
        List<Finding> found = new ArrayList<>();
        for (Flaw suspect : suspects) {
            // Where pods have other ways to ask for a GPU, the node is sound and the error is that of whoever asked.
            Severity unwitnessed =
                    suspect.severity() == Severity.CRITICAL || !stack.hasKubelet() ? weight : Severity.INFO;
            Flaw flaw = stuck.isPresent() ? suspect : suspect.asHearsay(unwitnessed);
            for (ComponentLog each : logs) {
                flaw.loggedIn(each, began).ifPresent(found::add);
            }
        }
        return found.stream().max(Comparator.comparing(Finding::severity));
    }

    /** A container that the runtime could not start leaves no log, or an empty one for each try. */
    private static Optional<SystemPod> stuckPod(Observation node, OperatorState operator) throws IOException {
        Instant now = node.get(HostFacts.MOMENT);
        Instant recently = now.minus(RETRIED);
        for (SystemPod pod : SystemPod.list(node, operator.namespaces(), USES_TOOLKIT)) {
            boolean finished = pod.folder().name().contains("-validator")
                    && operator.firstUnready().isEmpty();
            if (!pod.trusted() || finished || waitsForSomethingElse(node, pod)) {
                continue;
            }
            List<ContainerLog> containers = pod.containers(node);
            boolean validating = operator.firstUnready().equals(Optional.of(Stage.TOOLKIT))
                    && pod.folder().name().startsWith("nvidia-operator-validator");
            Instant made = node.host().modified(pod.folder().path()).orElse(now);
            if (validating || (containers.isEmpty() && made.plus(STARTING).isBefore(now))) {
                return Optional.of(pod);
            }
            if (containers.isEmpty()) {
                continue;
            }
            ContainerLog last = containers.get(0);
            if (last.restarts() > 0
                    && last.modified().isAfter(recently)
                    && node.host()
                            .attributes(last.file())
                            .filter(file -> file.size() == 0)
                            .isPresent()) {
                return Optional.of(pod);
            }
        }
        return Optional.empty();
    }

    private static boolean waitsForSomethingElse(Observation node, SystemPod pod) {
        return pod.event(node).stream()
                .flatMap(event -> event.lines().stream())
                .anyMatch(NOT_THE_RUNTIME.asPredicate());
    }

    private GpuStack stack(Observation node) throws IOException {
        Optional<ContainerRuntime> runtime = locator.locateWithScan(node);
        Optional<Effective> config = runtime.isPresent() ? effective(node, runtime.get()) : Optional.empty();
        String program = config.flatMap(found -> found.nvidiaHandlers().stream().findFirst())
                .map(Handler::binary)
                .orElse("");
        ToolkitConfig current = ToolkitConfig.read(node.host(), program, toolkit);
        toolkit = Optional.of(current);
        return new GpuStack(node, runtime, config, current);
    }

    /** The handlers that every containerd release that accepts the files would have. The config check reports the rest. */
    private Optional<Effective> effective(Observation node, ContainerRuntime runtime) throws IOException {
        List<Effective> possible =
                configs
                        .read(node.host(), runtime)
                        .under(node.settings().runtimeVersion().orElse(""))
                        .stream()
                        .filter(Reading.Loaded.class::isInstance)
                        .map(reading -> ((Reading.Loaded) reading).effective())
                        .toList();
        List<Effective> withGpus = possible.stream()
                .filter(config -> !config.nvidiaHandlers().isEmpty())
                .toList();
        List<Effective> likely = withGpus.isEmpty() ? possible : withGpus;
        boolean agreed = likely.stream()
                        .map(config -> Stream.concat(
                                        Stream.of(config.defaultHandler()), config.nvidiaHandlers().stream())
                                .map(handler ->
                                        handler.name() + " " + handler.binary() + " " + handler.systemdCgroups())
                                .toList())
                        .distinct()
                        .count()
                == 1;
        return agreed ? Optional.of(likely.get(0)) : Optional.empty();
    }
}

package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Check.Spec;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.ContainerLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.known.internal.SystemPod;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.OperatorPod.Role;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reports a MIG config that could not be applied, and GPUs that are in MIG mode with nothing to run on. */
final class MigCheck implements Check {
    static final String REASON = "MigLayoutInvalid";
    static final String STATE = "nvidia.com/mig.config.state";

    /** A change of layout leaves a GPU without instances for some seconds. */
    private static final Spec SPEC =
            new Spec("mig-layout", ConditionType.RUNTIME, Duration.ofSeconds(30), Duration.ofSeconds(55));

    private static final String MANAGER = "nvidia-mig-manager";
    private static final Pattern MANAGER_POD = Pattern.compile(MANAGER + "-");

    /** These create instances only when a pod asks for one. */
    private static final Pattern ON_DEMAND =
            Pattern.compile(".*(?:dra-driver.*kubelet-plugin|hami-device-plugin|instaslice|runai-mig)");

    /** On a vGPU host, the guests make the compute instances. */
    private static final String VGPU_HOST = "/sys/module/nvidia_vgpu_vfio";

    private static final String ATTEMPT = "Updating to MIG config";
    private static final Pattern SUCCEEDED = Pattern.compile("Successfully updated to MIG config|label to 'success'"
            + "|Selected MIG config(?:uration currently| is already) applied");
    private static final Pattern FAILED = Pattern.compile("label to 'failed'|level=error msg=\"Error: |level=fatal");

    private final InstallGrace grace = new InstallGrace();

    // The manager's log is read again only when it has grown.
    private @Nullable ContainerLog logRead;
    private Optional<ComponentLog> attempt = Optional.empty();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Optional<Stage> stalled = ValidationCheck.stalledStage(node);
        if (stalled.filter(stage -> stage == Stage.DRIVER || stage == Stage.TOOLKIT)
                .isPresent()) {
            grace.reset();
            return new Outcome.Skipped("the GPU Operator has not got as far as MIG");
        }
        Optional<Finding> fault = unapplied(node, stalled.isPresent());
        if (fault.isEmpty()) {
            fault = withoutInstances(node, stalled.isPresent());
        }
        if (fault.isEmpty() && stalled.equals(Optional.of(Stage.CUDA))) {
            // CUDA's error does not mention MIG. The device plugin starts beside this stage, and its error does.
            Finding symptom = finding(node, true, "MIG", List.of(Stage.CUDA.readyFile() + " is missing"), "");
            fault = KnownErrors.cause(symptom, StageCause.pluginLogs(node));
        }
        if (fault.isEmpty()) {
            grace.reset();
            return node.get(HostFacts.PCI).gpus().isEmpty()
                            && node.telemetry().gpus().isEmpty()
                    ? new Outcome.Skipped("this node has no NVIDIA GPU")
                    : new Outcome.Passed("no GPU lacks the MIG layout that it needs");
        }
        Optional<String> excuse = grace.excuse(node);
        return excuse.isPresent()
                ? new Outcome.Passed("the MIG layout is not ready, but " + excuse.get())
                : Outcome.failed(fault.get());
    }

    private Optional<Finding> unapplied(Observation node, boolean stalled) throws IOException {
        OperatorLabels labels = OperatorLabels.of(node.cluster());
        String state = labels.labels().get(STATE);
        Optional<ContainerLog> log = "success".equals(state) ? Optional.empty() : managerLog(node);
        if (log.isEmpty()) {
            return Optional.empty();
        }
        if (!log.get().equals(logRead)) {
            attempt = openAttempt(log.get().newestRun(node.host()));
            logRead = log.get();
        }
        Instant patience = node.get(HostFacts.MOMENT).minus(node.settings().driverGrace());
        boolean failed = "failed".equals(state)
                || attempt.filter(said -> said.lines().stream().anyMatch(FAILED.asPredicate()))
                        .isPresent();
        // With no label to read, a log that stops in the middle of an attempt is the only sign.
        boolean stuck = attempt.isPresent() && log.get().modified().isBefore(patience);
        if (!failed && !stuck) {
            return Optional.empty();
        }
        List<String> evidence = new ArrayList<>(log.get().summary(node.host()));
        if (state != null) {
            evidence.add(0, "node label " + STATE + "=" + state);
        }
        Finding symptom = finding(
                node,
                stalled || labels.pause().isPresent(),
                "The MIG manager " + (failed ? "could not apply" : "is stuck applying") + " the node's MIG config",
                evidence,
                "Read the log of pod " + log.get().pod().qualifiedName() + ". Stop the GPUs' users or correct the"
                        + " nvidia.com/mig.config label, then delete that pod so that it tries again.");
        return Optional.of(KnownErrors.explain(symptom, attempt.stream().toList()));
    }

    private static Optional<ContainerLog> managerLog(Observation node) throws IOException {
        for (SystemPod pod : SystemPod.list(node, node.get(OperatorState.FACT).namespaces(), MANAGER_POD)) {
            if (pod.trusted()) {
                return ContainerLog.find(node, pod.folder(), MANAGER);
            }
        }
        return Optional.empty();
    }

    /** The lines of the last attempt, unless it succeeded. Every attempt begins with tests that fail by design. */
    private static Optional<ComponentLog> openAttempt(ComponentLog log) {
        List<String> lines = new ArrayList<>();
        for (String line : log.lines()) {
            if (line.contains(ATTEMPT) || SUCCEEDED.matcher(line).find()) {
                lines.clear();
            }
            if (!line.contains("Assertion failure") && !SUCCEEDED.matcher(line).find()) {
                lines.add(line);
            }
        }
        return lines.stream()
                        .anyMatch(line ->
                                line.contains(ATTEMPT) || FAILED.matcher(line).find())
                ? Optional.of(new ComponentLog(log.place(), lines))
                : Optional.empty();
    }

    private static Optional<Finding> withoutInstances(Observation node, boolean stalled) throws IOException {
        if (node.host().exists(VGPU_HOST)) {
            return Optional.empty();
        }
        List<String> evidence = new ArrayList<>();
        List<Telemetry.Gpu> gpus = node.telemetry().gpus();
        for (Telemetry.Gpu gpu : gpus) {
            if (gpu.reading(Telemetry.Reading.MIG_MODE).orElse(0) > 0 && MigInstances.noneOn(node.host(), gpu.pci())) {
                evidence.add("GPU " + gpu.pci() + " is in MIG mode, and " + MigInstances.FOLDER + " lists no instance");
            }
        }
        boolean all = evidence.size() == gpus.size();
        if (evidence.isEmpty() && stalled) {
            seenByValidator(node).ifPresent(evidence::add);
        }
        OperatorState operator = node.get(OperatorState.FACT);
        List<String> halfMade = MigInstances.halfMade(node.host());
        if ((evidence.isEmpty() && halfMade.isEmpty())
                || (!stalled
                        && !SystemPod.list(node, operator.namespaces(), ON_DEMAND)
                                .isEmpty())) {
            return Optional.empty();
        }
        if (!halfMade.isEmpty() && halfMade.size() >= evidence.size()) {
            return Optional.of(finding(
                    node,
                    stalled,
                    "A GPU's MIG GPU instances have no compute instance, so CUDA finds no device on it",
                    halfMade.stream()
                            .map(folder -> folder + " has no ci folder")
                            .toList(),
                    "Create them with `nvidia-smi mig -cci`, and pass -C along with -cgi from now on."));
        }
        return Optional.of(finding(
                node,
                stalled,
                "MIG mode is on but no MIG instance exists, so CUDA cannot run on "
                        + (all || stalled ? "the GPUs in that mode" : evidence.size() + " of the node's GPUs")
                        + ". A reboot keeps the mode and drops the instances",
                evidence,
                operator.present()
                        ? "Label the node with a layout, such as nvidia.com/mig.config=all-balanced, or turn MIG off"
                                + " with all-disabled. Without the MIG manager, run `nvidia-smi -mig 0`."
                        : "Create instances with `nvidia-smi mig -cgi PROFILE -C`, at each boot, or turn MIG off with"
                                + " `nvidia-smi -mig 0`."));
    }

    /** With no source to ask, the mode shows in the table that nvidia-smi printed for the toolkit's validation. */
    private static Optional<String> seenByValidator(Observation node) throws IOException {
        Optional<OperatorPod> validator = node.get(OperatorState.FACT).pod(Role.VALIDATOR);
        boolean modeKnown = node.telemetry().gpus().stream()
                .anyMatch(gpu -> gpu.reading(Telemetry.Reading.MIG_MODE).isPresent());
        if (validator.isEmpty() || modeKnown || !MigInstances.noneAtAll(node.host())) {
            return Optional.empty();
        }
        for (Stage stage : List.of(Stage.TOOLKIT, Stage.DRIVER)) {
            Optional<ContainerLog> log = ContainerLog.find(node, validator.get().folder(), stage.container());
            if (log.isPresent()
                    && log.get().newestRun(node.host()).lines().stream()
                            .anyMatch(line -> line.contains("No MIG devices found"))) {
                return Optional.of(log.get().file() + ": No MIG devices found");
            }
        }
        return Optional.empty();
    }

    private static Finding finding(
            Observation node, boolean stopsWork, String message, List<String> evidence, String remedy) {
        Severity severity = stopsWork ? Severity.CRITICAL : Severity.WARNING;
        return LaterReasons.finding(REASON, severity, node.now(), message, evidence, remedy);
    }
}

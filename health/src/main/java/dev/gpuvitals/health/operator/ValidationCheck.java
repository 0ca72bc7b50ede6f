package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PciBus;
import dev.gpuvitals.health.known.internal.ContainerLog;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.operator.OperatorPod.Role;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Names the first validation stage that has not passed, and why. */
final class ValidationCheck implements Check {
    /** A stage that restarts between two reads looks stalled, so one sighting is not enough. */
    private static final Spec SPEC =
            new Spec("operator-validation", ConditionType.RUNTIME, Duration.ofSeconds(10), Duration.ofSeconds(1));

    /** The validator's main container, which starts only after every init container has passed. */
    private static final String MAIN_CONTAINER = "nvidia-operator-validator";

    /** Each try replaces the test pod, and for a moment no log says why the stage fails. */
    private static final Duration BETWEEN_TRIES = Duration.ofMinutes(2);

    private final InstallGrace grace = new InstallGrace();
    private Instant busyAt = Instant.EPOCH;

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        OperatorState operator = node.get(OperatorState.FACT);
        Optional<OperatorPod> validator = validator(node);
        if (validator.isEmpty()) {
            grace.reset();
            return new Outcome.Skipped("the GPU Operator runs no validator for containers on this node");
        }
        Optional<Stage> unready = unreadyStage(node);
        if (unready.isEmpty()) {
            grace.reset();
            return new Outcome.Passed("every validation stage has passed");
        }
        Optional<Finding> busy = BusyNode.notice(node, validator.get(), unready.get());
        if (busy.isPresent()) {
            busyAt = node.now();
            return Outcome.failed(busy.get());
        }
        if (unready.get().hasTestPod()
                && Duration.between(busyAt, node.now()).abs().compareTo(BETWEEN_TRIES) < 0) {
            return Outcome.of(List.copyOf(node.standing(SPEC)), "the validator is trying again");
        }
        Optional<String> excuse = grace.excuse(node);
        return excuse.isPresent()
                ? new Outcome.Passed("the " + unready.get().label() + " stage has yet to pass, but " + excuse.get())
                : Outcome.failed(stalled(node, operator, validator.get(), unready.get()));
    }

    /** The first stage that a validator on this node has yet to pass, unless it only waits for the workloads. */
    static Optional<Stage> stalledStage(Observation node) throws IOException {
        return BusyNode.holdsUpValidator(node) ? Optional.empty() : unreadyStage(node);
    }

    static Optional<Stage> unreadyStage(Observation node) throws IOException {
        Optional<Stage> unready = node.get(OperatorState.FACT).firstUnready();
        Optional<OperatorPod> validator = unready.isEmpty() ? Optional.empty() : validator(node);
        return validator.isEmpty() || isLeftOut(node.host(), validator.get(), unready.get())
                ? Optional.empty()
                : unready;
    }

    static Optional<OperatorPod> validator(Observation node) throws IOException {
        OperatorState operator = node.get(OperatorState.FACT);
        Optional<OperatorPod> validator = operator.stack() == OperatorState.Stack.DRA
                ? operator.pod(Role.DRA_PLUGIN).or(() -> operator.pod(Role.DRA_VALIDATOR))
                : operator.pod(Role.VALIDATOR);
        return operator.stack().stages().isEmpty() || validator.isEmpty() || isForVirtualMachines(node)
                ? Optional.empty()
                : validator;
    }

    private static boolean isForVirtualMachines(Observation node) throws IOException {
        PciBus bus = node.get(HostFacts.PCI);
        return OperatorLabels.of(node.cluster()).passthrough()
                || (!bus.gpus().isEmpty() && node.get(HostFacts.HOST_GPUS).isEmpty());
    }

    /** With the device plugin disabled, the Operator takes that stage out of the validator. */
    private static boolean isLeftOut(HostRoot host, OperatorPod validator, Stage stage) throws IOException {
        String folder = validator.folder().path() + "/";
        return stage == Stage.PLUGIN
                && !host.exists(folder + stage.container())
                && host.exists(folder + MAIN_CONTAINER);
    }

    private static Finding stalled(Observation node, OperatorState operator, OperatorPod validator, Stage stage)
            throws IOException {
        Optional<ContainerLog> log = ContainerLog.find(node, validator.folder(), stage.container());
        List<String> evidence = new ArrayList<>(List.of(stage.readyFile() + " is missing"));
        if (log.isPresent()) {
            evidence.addAll(log.get().summary(node.host()));
        }
        validator.warning(node).ifPresent(evidence::add);
        Optional<OperatorPod> provider = switch (stage) {
            case DRIVER -> operator.pod(Role.DRIVER);
            case TOOLKIT -> operator.pod(Role.TOOLKIT);
            case CUDA, PLUGIN -> Optional.empty();
        };
        if (provider.isPresent()) {
            evidence.addAll(provider.get().lastWords(node));
        }

        String progress = log.map(found -> found.restarts() == 0
                        ? "has started and not passed"
                        : "has restarted " + found.restarts() + (found.restarts() == 1 ? " time" : " times"))
                .orElse("has not started");
        String pod = "-n " + validator.folder().namespace() + " "
                + validator.folder().name();
        String look = log.isPresent()
                ? "Read the error with `kubectl logs " + pod + " -c " + stage.container() + "`. " + hint(stage)
                : "Find what keeps the container from starting in the Events of `kubectl describe pod " + pod + "`.";
        Finding stall = Finding.of(
                Reason.VALIDATION_STALLED,
                Severity.CRITICAL,
                operator.lastChange(),
                "The GPU Operator's validation is stalled at the " + stage.label() + " stage: its " + stage.container()
                        + " container " + progress,
                evidence,
                look + " After the fix, delete that pod so that it runs again at once.");
        return StageCause.explain(node, operator, validator, stage, stall);
    }

    private static String hint(Stage stage) {
        return switch (stage) {
            case DRIVER -> "This stage waits for a working nvidia-smi, on the host or in the driver pod.";
            case TOOLKIT ->
                "This stage runs nvidia-smi in a container that the NVIDIA runtime has set up. If it works on the host,"
                        + " look at the toolkit pod and the runtime's config; after a loader error, remove the"
                        + " validator's image so that it is pulled again.";
            case CUDA ->
                "This stage runs a CUDA program in an nvidia-cuda-validator pod. Read that pod's log; on an NVSwitch"
                        + " board, check the fabric manager.";
            case PLUGIN -> "This stage waits for the node to offer GPU resources. Read the device plugin pod's log.";
        };
    }
}

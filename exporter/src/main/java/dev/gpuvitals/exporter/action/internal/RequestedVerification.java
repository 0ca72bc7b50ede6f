package dev.gpuvitals.exporter.action.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.gpuvitals.exporter.action.internal.ProgramLauncher.Ended;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.input.internal.Printable;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Clearing;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.repair.internal.AgentAnswer.Result;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs {@code gpu-vitals verify} for the controller. A driver comes up minutes after a boot, and a reading outlasts a
 * reset, so whatever may be only that is tried again until near the deadline.
 *
 * @param command makes the child, given how long it may take
 */
record RequestedVerification(AgentAccess agent, ProgramLauncher launcher, Function<Duration, ProcessBuilder> command) {

    /** How long a hardware fault that a check polls for must stand before the repair has failed. */
    private static final Duration SETTLING = Duration.ofMinutes(2);

    private static final Duration FIRST_RETRY = Duration.ofSeconds(10);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(2);

    /** Time for a child that has run out of time to say what it had found. */
    private static final Duration WINDING_UP = Duration.ofSeconds(10);

    private static final Set<Action> HARDWARE = Set.of(Action.RESET_GPU, Action.REBOOT, Action.INSPECT_HARDWARE);

    /**
     * What one look found.
     *
     * @param conclusive whether waiting would change nothing
     */
    private record Attempt(ActionOutcome outcome, boolean conclusive) {}

    ActionOutcome run(Assignment assignment, Consumer<ActionOutcome> progress)
            throws IOException, InterruptedException {
        ActionOutcome last = ActionOutcome.unknown("There was no time to verify the node.");
        Instant faultless = assignment.clock().now();
        Duration retry = FIRST_RETRY;
        while (assignment.isWanted() && !assignment.timeLeft().isZero()) {
            Optional<StandingFaults> faults = agent.freshReport().map(StandingFaults::of);
            List<Finding> hardware = faults.stream()
                    .flatMap(standing -> standing.roots().stream())
                    .filter(root -> HARDWARE.contains(root.action()))
                    .toList();
            Optional<ActionOutcome> unready = unready(faults);
            if (hardware.isEmpty() || !isSeeing()) {
                faultless = assignment.clock().now();
            }
            if (unready.isPresent()) {
                last = unready.get();
                if (last.result() == Result.FAILED
                        && (hardware.stream().anyMatch(root -> root.clearing() == Clearing.ON_REPAIR)
                                || !assignment.clock().now().isBefore(faultless.plus(SETTLING)))) {
                    return last;
                }
                progress.accept(ActionOutcome.working("Waiting for the node to be healthy before it is verified."));
                assignment.pause(Assignment.POLL);
                continue;
            }
            progress.accept(ActionOutcome.working("Verifying the node."));
            Attempt attempt = verify(assignment);
            if (attempt.conclusive()) {
                return attempt.outcome();
            }
            // A last try that ran out of time says less than the one before it.
            if (retry.equals(FIRST_RETRY) || assignment.timeLeft().compareTo(WINDING_UP) > 0) {
                last = attempt.outcome();
            }
            progress.accept(ActionOutcome.working("It will try again. " + last.detail()));
            assignment.pause(retry);
            retry = Collections.min(List.of(retry.multipliedBy(2), LONGEST_RETRY));
            faultless = assignment.clock().now();
        }
        return assignment.isWanted() ? last : ActionOutcome.WITHDRAWN;
    }

    private boolean isSeeing() {
        Telemetry.State source = agent.telemetry().state();
        return source != Telemetry.State.STARTING && source != Telemetry.State.RELEASED;
    }

    /** The agent's own view costs nothing, and the child would start from it. */
    private Optional<ActionOutcome> unready(Optional<StandingFaults> faults) {
        if (faults.isEmpty()) {
            return Optional.of(ActionOutcome.unknown("The agent's checks have not all run."));
        }
        Condition required = faults.get().actionRequired();
        return switch (required.status()) {
            case TRUE -> Optional.of(ActionOutcome.failed(required.message()));
            case UNKNOWN -> Optional.of(ActionOutcome.unknown(required.message()));
            case FALSE ->
                isSeeing()
                        ? Optional.empty()
                        : Optional.of(ActionOutcome.unknown("The agent has no readings: "
                                + Printable.sentence(agent.telemetry().detail())));
        };
    }

    private Attempt verify(Assignment assignment) throws IOException, InterruptedException {
        Duration left = assignment.timeLeft();
        Duration own = Collections.max(List.of(left.minus(WINDING_UP), left.dividedBy(2), Duration.ofSeconds(1)));
        Ended ended = launcher.run(command.apply(own), left, assignment::isWanted);
        if (ended.status() == Ended.STOPPED) {
            return new Attempt(ActionOutcome.unknown("Verification did not end in time."), false);
        }
        JsonNode report = parse(ended.output());
        String words = report.path("summary").asText("");
        String summary = words.isEmpty() ? "" : Character.toUpperCase(words.charAt(0)) + words.substring(1);
        // A JVM that cannot start exits 1, as a degraded node does, so the report must agree with the status.
        return switch (ended.status() + " " + report.path("status").asText()) {
            case "0 healthy", "1 degraded" -> new Attempt(ActionOutcome.done(summary), true);
            case "2 unhealthy" ->
                new Attempt(
                        ActionOutcome.failed(summary),
                        !report.path("blame").asText().equals("setup"));
            case "3 unknown" -> new Attempt(ActionOutcome.unknown(summary), false);
            default -> {
                String said = ended.errors().strip().lines().reduce("", (earlier, later) -> later);
                yield new Attempt(
                        ActionOutcome.unknown(
                                ("Verification ended with status " + ended.status() + " and no report. " + said)
                                        .strip()),
                        false);
            }
        };
    }

    private static JsonNode parse(String output) {
        try {
            // Made here, since a mapper loads hundreds of classes and most agents are never asked to verify.
            return new ObjectMapper().readTree(output);
        } catch (JsonProcessingException noReport) {
            return MissingNode.getInstance();
        }
    }
}

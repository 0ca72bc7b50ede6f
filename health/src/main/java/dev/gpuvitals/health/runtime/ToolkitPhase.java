package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.operator.OperatorPod;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.operator.Stage;
import dev.gpuvitals.health.runtime.config.Sources;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Says when a node is expected to lack NVIDIA's runtime, because it has no use for it or is on its way to it. */
final class ToolkitPhase {
    /** The toolkit reverts the config as its pod stops, which is before any other trace of an upgrade. */
    private static final Duration POD_REPLACEMENT = Duration.ofMinutes(5);

    private ToolkitPhase() {}

    /** Why the absence of the runtime is no fault at all. */
    static Optional<String> notNeeded(Observation node, Reason reason) throws IOException {
        if (reason != Reason.NVIDIA_RUNTIME_MISSING && reason != Reason.NVIDIA_RUNTIME_NOT_DEFAULT) {
            return Optional.empty();
        }
        OperatorState operator = node.get(OperatorState.FACT);
        if (!node.host().exists("/sys/module/nvidia") || operator.firstUnready().equals(Optional.of(Stage.DRIVER))) {
            return Optional.of("the NVIDIA runtime is set up after the driver, which is not ready");
        }
        if (operator.present()) {
            return operator.stack() == OperatorState.Stack.DEVICE_PLUGIN
                    ? Optional.empty()
                    : Optional.of("the GPU Operator runs no toolkit here");
        }
        return reason == Reason.NVIDIA_RUNTIME_MISSING && node.host().exists(Stage.FOLDER)
                ? Optional.of("the GPU Operator has left this node, and its runtime with it")
                : Optional.empty();
    }

    /** Whether an install, upgrade or uninstall that passes through this fault may be under way. */
    static boolean isChanging(Observation node, Reason reason, Optional<Sources.Change> edit) throws IOException {
        if (reason == Reason.RUNTIME_CONFIG_INVALID) {
            return false;
        }
        OperatorState operator = node.get(OperatorState.FACT);
        if (operator.settling()) {
            return reason == Reason.NVIDIA_RUNTIME_MISSING
                    || operator.present()
                    || node.host().exists(Stage.FOLDER);
        }
        Duration grace =
                Collections.min(List.of(POD_REPLACEMENT, node.settings().driverGrace()));
        Instant recently = node.get(HostFacts.MOMENT).minus(grace);
        return operator.pod(OperatorPod.Role.TOOLKIT).isPresent()
                && edit.filter(change -> change.at().isAfter(recently)).isPresent();
    }
}

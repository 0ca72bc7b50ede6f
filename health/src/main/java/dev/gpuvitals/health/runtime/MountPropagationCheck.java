package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.MountTable;
import dev.gpuvitals.health.host.internal.DriverMounts;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.operator.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Raises {@code MountNotShared} when the runtime would refuse the Operator's bidirectional mounts. */
record MountPropagationCheck(RuntimeLocator locator) implements Check {
    private static final Spec SPEC =
            new Spec("mount-propagation", ConditionType.RUNTIME, Duration.ofSeconds(30), Duration.ZERO);

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (!node.get(OperatorState.FACT).present()) {
            return new Outcome.Skipped("the GPU Operator has no pods here");
        }
        ContainerRuntime runtime = locator.locate(node).orElse(null);
        if (runtime == null) {
            return RuntimeChecks.NO_RUNTIME;
        }
        int pid = runtime.daemon().map(HostProcess::pid).orElse(0);
        Optional<MountTable> mounts = pid == 0 ? Optional.empty() : DriverMounts.read(node.host(), pid);
        if (mounts.isEmpty()) {
            return new Outcome.Skipped(runtime.label() + " has no process whose mounts could be read");
        }
        MountTable.Mount mount = mounts.get().covering(Stage.FOLDER).orElse(null);
        if (mount == null) {
            return new Outcome.Unknown("/proc/" + pid + "/mountinfo lists no mount above " + Stage.FOLDER);
        }
        String where = "the mount namespace of " + runtime.label() + " (pid " + pid + ")";
        String point = mount.mountPoint();
        if (mount.isShared()) {
            return new Outcome.Passed(point + " is shared in " + where);
        }
        boolean sharedOnHost = DriverMounts.read(node.host(), 1)
                .flatMap(table -> table.covering(Stage.FOLDER))
                .filter(MountTable.Mount::isShared)
                .isPresent();
        String lasting = sharedOnHost
                ? "remove what gives its unit a namespace of its own (MountFlags, PrivateMounts, PrivateTmp, strict snap"
                        + " confinement)"
                : "run `mount --make-rshared " + point + "` on the host at boot, before the runtime starts";
        return Outcome.failed(Finding.of(
                Reason.MOUNT_NOT_SHARED,
                Severity.CRITICAL,
                runtime.started(node).orElse(node.now()),
                point + " is not a shared mount in " + where + ", so the GPU Operator's bidirectional mount of "
                        + Stage.FOLDER + " is refused",
                List.of(
                        "/proc/" + pid + "/mountinfo has no shared:N tag on: " + Excerpt.printable(mount.line()),
                        "on the host (pid 1) that mount is "
                                + (sharedOnHost ? "shared" : "not shown as shared either")),
                "Run `nsenter -t " + pid + " -m mount --make-rshared " + point
                        + "`, then delete the stuck GPU Operator pods. To make it last, " + lasting + "."));
    }
}

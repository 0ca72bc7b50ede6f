package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.GpuRoster;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.kernel.KmsgReader;
import dev.gpuvitals.health.model.ConditionType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Says whether the kernel log can be seen. Its faults do not wait for a poll: they come from {@link LoggedHealth}. */
final class KernelLogCheck implements Check {
    static final String NAME = "kernel-log";

    /** The conditions that records of the log raise. */
    static final List<ConditionType> CONDITIONS =
            List.of(ConditionType.GPU, ConditionType.FABRIC, ConditionType.DEGRADED);

    private static final Spec SPEC = new Spec(NAME, ConditionType.GPU, Duration.ofSeconds(10), Duration.ZERO);

    private final GpuRoster roster;
    private volatile KmsgReader.Status status = KmsgReader.Status.CATCHING_UP;
    private volatile long lost;

    KernelLogCheck(GpuRoster roster) {
        this.roster = roster;
    }

    /** Called once the records read so far are in the findings. Tells whether the state changed. */
    boolean update(KmsgReader.Status now, long lostRecords) {
        boolean changed = !now.equals(status);
        status = now;
        lost = lostRecords;
        return changed;
    }

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        KmsgReader.Status seen = status;
        if (seen.state() == KmsgReader.State.FOLLOWING) {
            return new Outcome.Passed(
                    "no GPU fault stands" + (lost == 0 ? "" : "; " + lost + " records were overwritten unread"));
        }
        if (roster.recall().isEmpty()
                && node.telemetry().gpus().isEmpty()
                && node.get(HostFacts.PCI).gpus().isEmpty()) {
            return new Outcome.Skipped("this node has no NVIDIA GPU");
        }
        if (seen.state() == KmsgReader.State.ABSENT && node.mode() == Observation.Mode.OFFLINE) {
            return new Outcome.Skipped("the copy holds no " + KmsgReader.PATH);
        }
        if (seen.state() != KmsgReader.State.ABSENT) {
            return new Outcome.Unknown(seen.problem());
        }
        // As in a container that was given the GPUs and nothing else of the host.
        return node.telemetry().gpus().isEmpty()
                ? new Outcome.Unknown(seen.problem() + "; a container needs that device, or the host as --host-root")
                : new Outcome.Skipped("there is no " + KmsgReader.PATH + " here, so Xids come from the source alone");
    }
}

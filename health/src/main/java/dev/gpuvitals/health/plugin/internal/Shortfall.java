package dev.gpuvitals.health.plugin.internal;

import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.time.Instant;
import java.util.List;

/** How the kubelet comes to have too few GPUs, as far as state shows it. */
record Shortfall(Kind kind, List<String> evidence) {
    Shortfall(Kind kind, String evidence) {
        this(kind, List.of(evidence));
    }

    /** {@code restart} is the command that starts the plugin afresh. */
    Finding finding(Instant now, int gpus, String restart) {
        String none = "The kubelet can allocate 0 of " + gpus + " GPUs, because ";
        return switch (kind) {
            case WITHHELD ->
                of(now, "The device plugin has marked GPUs unhealthy, and does not offer them again by itself")
                        .withRemedy(
                                Action.RESTART_SERVICE,
                                "If nvidia-smi shows every GPU working, restart the device plugin: " + restart + ".");
            case NOT_REGISTERED ->
                of(now, none + "the device plugin is not registered with it")
                        .withRemedy(
                                Action.RESTART_SERVICE,
                                "Mend any error that is quoted from its log, then restart the device plugin: " + restart
                                        + ".");
            case NOT_STARTED ->
                of(now, none + "the device plugin's pod has started no container")
                        .withRemedy(
                                Action.FIX_SOFTWARE,
                                "Mend what the pod's Events name: its image, its RuntimeClass or the pod network."
                                        + " `kubectl describe pod` shows them.");
            case KILLED ->
                of(
                                now,
                                none
                                        + "the device plugin is stopped by SIGTERM soon after each start, with no error of its own")
                        .withRemedy(
                                Action.FIX_SOFTWARE,
                                "The kubelet does that when its cgroup driver is not the runtime's. Give containerd's"
                                        + " nvidia runtime a SystemdCgroup that agrees with the kubelet's cgroupDriver,"
                                        + " and restart containerd.");
            case NO_DRA_DRIVER ->
                of(now, none + "the DRA driver's kubelet plugin is not registered with it")
                        .withRemedy(
                                Action.RESTART_SERVICE,
                                "Mend any error that is quoted from its log, then restart it: " + restart + ".");
            case NO_COMPUTE_DOMAINS ->
                of(now, "The DRA driver's compute-domains container keeps crashing, so no IMEX channel is offered")
                        .withRemedy(
                                Action.FIX_SOFTWARE,
                                "Mend the error that is quoted from its log. If no job needs multi-node NVLink, set the"
                                        + " chart's resources.computeDomains.enabled=false.");
            case MIXED_MIG ->
                of(
                                now,
                                "GPU pods stay Pending or fail admission on a node that mixes MIG and whole GPUs,"
                                        + " through a regression in this driver's NVML")
                        .withRemedy(
                                Action.FIX_SOFTWARE,
                                "Upgrade the driver to 570.172.08 or later, or turn MIG on or off for all GPUs.");
        };
    }

    private Finding of(Instant now, String message) {
        Severity severity =
                kind == Kind.NO_COMPUTE_DOMAINS || kind == Kind.MIXED_MIG ? Severity.WARNING : Severity.CRITICAL;
        return LaterReasons.finding("GpusNotOffered", severity, now, message, evidence, "");
    }

    enum Kind {
        WITHHELD,
        NOT_REGISTERED,
        NOT_STARTED,
        KILLED,
        NO_DRA_DRIVER,
        NO_COMPUTE_DOMAINS,
        MIXED_MIG
    }
}

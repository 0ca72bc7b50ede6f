package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.kernel.KernelEvent.Kind;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Removes the faults that a later record, or a fresh sample, proves to be over. Each method tells whether it did. */
record Recoveries(FaultTable faults) {
    /** Long enough for samples from before a module load to have gone stale. */
    private static final Duration RELOAD_SETTLES = Duration.ofSeconds(2);

    /** Longer than the 5 seconds for which a sample from before a failed start counts as fresh. */
    private static final Duration START_SETTLES = Duration.ofSeconds(6);

    /** Long enough for a reading of the recovery action from before an Xid 154 to have gone stale. */
    private static final Duration ACTION_SETTLES = Duration.ofSeconds(20);

    private static final String RECOVERED = "the driver says that the GPU has recovered (Xid 154)";
    private static final String RELOADED = "the driver was reloaded and the GPU answers";
    private static final String NO_ACTION = "the driver says that the GPU needs no recovery any more";

    static final Set<String> RESETS = Set.of(RECOVERED, RELOADED, NO_ACTION);

    private static final int SMOOTHING_BACK = 162;
    private static final int SMOOTHING_OFF = 163;
    private static final Pattern VERSION = Pattern.compile("\\b\\d{3}\\.\\d+(?:\\.\\d+)?\\b");

    /** A load cures a mismatch with that version. The other faults wait for samples to show that it cured them. */
    void byModuleLoad(KernelEvent load, Moment at) {
        faults.removeIf(
                key -> key.kind() == Kind.API_MISMATCH && wantedVersion(key, load), "the matching module was loaded");
        faults.keys().toList().forEach(key -> faults.put(key, faults.get(key).reloadedAt(at)));
    }

    /** Takes an Xid 154 that says that its GPU needs no recovery any more. */
    boolean byEndOfAction(KernelEvent event, Moment at) {
        int ended = Judgement.oldAction(event);
        Moment began = actionsOf(event.pci()).stream()
                .filter(action -> Judgement.newAction(action.event()) == ended)
                .map(LoggedFault::last)
                .findFirst()
                .orElse(at);
        return faults.removeIf(
                key -> Objects.equals(key.pci(), event.pci()) && endsWithAction(key, ended, began), RECOVERED);
    }

    /** Takes any other Xid, before it is counted. */
    boolean byXid(KernelEvent event, Moment at) {
        PciAddress gpu = event.pci();
        if (event.code() == Judgement.RECOVERY_ACTION && Judgement.newAction(event) >= 0) {
            FaultTable.Key latest = faults.keyOf(event);
            return faults.removeIf(
                    key -> key.isRecoveryAction() && Objects.equals(key.pci(), gpu) && !key.equals(latest),
                    "the driver asks for another recovery action");
        }
        if (event.code() == SMOOTHING_BACK) {
            return faults.removeIf(
                    key -> key.code() == SMOOTHING_OFF && Objects.equals(key.pci(), gpu),
                    "power smoothing is back (Xid 162)");
        }
        return faults.hasFailedStart() && XidCatalog.classOf(event.code()) == XidClass.APPLICATION && byJob(gpu, at);
    }

    /** Whether fresh samples would prove that some fault is over. */
    boolean awaitsSamples() {
        return faults.keys()
                .anyMatch(key -> key.isRecoveryAction()
                        || key.kind() == Kind.INIT_FAILED
                        || (key.severity() != Severity.INFO && faults.get(key).reloaded() != null));
    }

    /**
     * Ends a fault that a module load followed, a failed start, and a recovery action that has gone back to None.
     *
     * @param justOpened whether the source opened the GPUs after the log was read, so that no sample is from before
     */
    boolean bySamples(Telemetry telemetry, Moment now, boolean justOpened) {
        if (telemetry.state() != Telemetry.State.UP) {
            return false;
        }
        boolean any = faults.removeIf(
                key -> hasSettled(faults.get(key).reloaded(), RELOAD_SETTLES, now) && answers(key, telemetry),
                RELOADED);
        // Without an address, the GPU that failed may be one that the source does not list.
        any |= faults.removeIf(
                key -> key.kind() == Kind.INIT_FAILED
                        && key.pci() != null
                        && (justOpened || hasSettled(faults.get(key).last(), START_SETTLES, now))
                        && answers(key, telemetry),
                "a later start worked, and the GPU answers");
        for (Telemetry.Gpu gpu : telemetry.gpus()) {
            if (gpu.presence() == Telemetry.Presence.UP
                    && gpu.reading(Telemetry.Reading.RECOVERY_ACTION).orElse(-1) == RecoveryAction.NONE) {
                any |= byNoAction(gpu.pci(), now);
            }
        }
        return any;
    }

    /** The driver does not log a start that works, but a job's fault well after a failed one shows that there was one. */
    private boolean byJob(@Nullable PciAddress gpu, Moment at) {
        List<FaultTable.Key> starts = faults.keys()
                .filter(key -> key.kind() == Kind.INIT_FAILED && Objects.equals(key.pci(), gpu))
                .toList();
        return !starts.isEmpty()
                && starts.stream()
                        .allMatch(key -> at.since(faults.get(key).last()).compareTo(Bursts.WINDOW) > 0)
                && faults.removeIf(starts::contains, "a job ran on the GPU later");
    }

    private boolean byNoAction(PciAddress gpu, Moment now) {
        List<LoggedFault> actions = actionsOf(gpu);
        if (actions.stream().anyMatch(action -> now.since(action.last()).compareTo(ACTION_SETTLES) < 0)) {
            return false;
        }
        return faults.removeIf(
                key -> gpu.equals(key.pci()) && actions.stream().anyMatch(action -> wasFor(action, key)), NO_ACTION);
    }

    /** A fault that began after the burst of an Xid 154 is none that its action was for. */
    private boolean wasFor(LoggedFault action, FaultTable.Key key) {
        return endsWithAction(key, Judgement.newAction(action.event()), action.last())
                && faults.get(key).first().since(action.last()).compareTo(Bursts.WINDOW) <= 0;
    }

    private List<LoggedFault> actionsOf(@Nullable PciAddress gpu) {
        return faults.keys()
                .filter(key -> key.isRecoveryAction() && Objects.equals(gpu, key.pci()))
                .map(faults::get)
                .toList();
    }

    /** Whether a fault is over once its GPU's recovery action goes from this one to None. */
    private boolean endsWithAction(FaultTable.Key key, int action, Moment began) {
        boolean ledToIt = began.since(faults.get(key).last()).abs().compareTo(Bursts.WINDOW) <= 0;
        return key.isRecoveryAction()
                || (key.isCritical()
                        && RecoveryAction.endCures(action, key.judged().reason(), ledToIt));
    }

    private static boolean hasSettled(@Nullable Moment change, Duration time, Moment now) {
        return change != null && now.since(change).compareTo(time) >= 0;
    }

    private static boolean answers(FaultTable.Key key, Telemetry telemetry) {
        List<Telemetry.Gpu> witnesses = telemetry.gpus().stream()
                .filter(gpu -> key.pci() == null
                        || key.kind() == Kind.SXID
                        || gpu.pci().equals(key.pci()))
                .toList();
        return !witnesses.isEmpty() && witnesses.stream().allMatch(gpu -> gpu.presence() == Telemetry.Presence.UP);
    }

    /** The client's version comes first in a mismatch. */
    private boolean wantedVersion(FaultTable.Key mismatch, KernelEvent load) {
        Matcher wanted = VERSION.matcher(faults.get(mismatch).event().text());
        Matcher loaded = VERSION.matcher(load.text());
        return wanted.find() && loaded.find() && wanted.group().equals(loaded.group());
    }
}

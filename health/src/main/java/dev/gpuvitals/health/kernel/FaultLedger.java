package dev.gpuvitals.health.kernel;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.kernel.KernelEvent.Kind;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The faults in a kernel log that still stand. A critical one is latched until something proves a recovery; others age
 * out. Repeats are counted, so a storm takes no memory. One thread owns it.
 */
public final class FaultLedger {
    /** Distinct faults held. Past it the least serious and oldest gives way. */
    public static final int MAX_FAULTS = 512;

    private static final Duration WARNING_LIFE = Duration.ofHours(24);
    private static final Duration INFO_LIFE = Duration.ofHours(1);

    /** Long enough for samples from before a module load to have gone stale. */
    private static final Duration RELOAD_SETTLES = Duration.ofSeconds(2);

    /** Longer than the 5 seconds for which a sample from before a failed start counts as fresh. */
    private static final Duration START_SETTLES = Duration.ofSeconds(6);

    /** Long enough for a reading of the recovery action from before an Xid 154 to have gone stale. */
    private static final Duration ACTION_SETTLES = Duration.ofSeconds(20);

    /** Time for the rest of the burst, which may show that an Xid 94 is not about memory. */
    private static final Duration BURST_WAIT = Duration.ofSeconds(3);

    /** Time for the source to open the GPU again, which makes the driver retry a failed start. */
    private static final Duration RETRY_WAIT = Duration.ofSeconds(45);

    private static final int SMOOTHING_BACK = 162;
    private static final int SMOOTHING_OFF = 163;
    private static final Pattern VERSION = Pattern.compile("\\b\\d{3}\\.\\d+(?:\\.\\d+)?\\b");

    private final Map<Integer, Severity> xidSeverities;
    private final Releases released;
    private final Map<Key, LoggedFault> faults = new LinkedHashMap<>();
    private final PeerAccessErrors peerErrors = new PeerAccessErrors();

    /** The time of the last {@link #expire}. A saved log has none, and so waits for nothing. */
    private @Nullable Moment clock;

    private boolean hasSource;
    private boolean looksOnce;

    /**
     * Starts empty.
     *
     * @param xidSeverities the user's own severity for some codes
     */
    public FaultLedger(Map<Integer, Severity> xidSeverities, Releases released) {
        this.xidSeverities = xidSeverities;
        this.released = released;
    }

    /** Makes a ledger that is judged once, after the source has tried the GPUs, and so waits for nothing. */
    public static FaultLedger forOneLook(Map<Integer, Severity> xidSeverities, Releases released) {
        FaultLedger ledger = new FaultLedger(xidSeverities, released);
        ledger.looksOnce = true;
        return ledger;
    }

    /** Whether DCGM's or NVML's report of this Xid should wait for the log's, which says how serious it is. */
    public static boolean needsText(int code) {
        return Meaning.needsText(code);
    }

    /** Takes back a fault from {@link #faults}, judged by the present settings. */
    public void restore(LoggedFault fault) {
        if (fault.event().kind() != Kind.MODULE_LOAD) {
            add(key(fault.event()), fault);
        }
    }

    public boolean isEmpty() {
        return faults.isEmpty();
    }

    public List<LoggedFault> faults() {
        return List.copyOf(faults.values());
    }

    /**
     * Takes one record, and tells whether it was more than a repeat.
     *
     * @param old whether it was over an hour old when the log was first read
     */
    public boolean record(KernelEvent event, Moment at, boolean old) {
        if (event.kind() == Kind.MODULE_LOAD) {
            release(
                    key -> key.kind() == Kind.API_MISMATCH && wantedVersion(key, event),
                    "the matching module was loaded");
            faults.replaceAll((key, fault) -> fault.reloadedAt(at));
            return true;
        }
        if (event.kind() == Kind.XID && event.code() == Meaning.RECOVERY_ACTION && Meaning.newAction(event) >= 0) {
            if (Meaning.isRecovery(event)) {
                int ended = Meaning.oldAction(event);
                Moment began = actionsOf(event.pci()).stream()
                        .filter(action -> Meaning.newAction(action.event()) == ended)
                        .map(LoggedFault::last)
                        .findFirst()
                        .orElse(at);
                return release(
                        key -> Objects.equals(key.pci(), event.pci()) && endsWithAction(key, ended, began),
                        "the driver says that the GPU has recovered (Xid 154)");
            }
            Key latest = key(event);
            release(
                    key -> key.isRecoveryAction() && Objects.equals(key.pci(), event.pci()) && !key.equals(latest),
                    "the driver asks for another recovery action");
        }
        boolean started = event.kind() == Kind.XID
                && XidCatalog.classOf(event.code()) == XidClass.APPLICATION
                && releaseFailedStart(event.pci(), at);
        boolean smoothingBack = event.kind() == Kind.XID
                && event.code() == SMOOTHING_BACK
                && release(
                        key -> key.code() == SMOOTHING_OFF && Objects.equals(key.pci(), event.pci()),
                        "power smoothing is back (Xid 162)");
        List<PeerAccessErrors.Run> explained = peerErrors.explainedBy(event, at);
        explained.forEach(this::takeBack);
        Key key = key(event);
        LoggedFault known = faults.get(key);
        KernelEvent judged = peerErrors.judge(event, at, old, known);
        if (!judged.equals(event)) {
            key = key(judged);
            known = faults.get(key);
        }
        if (known == null) {
            add(key, new LoggedFault(judged, at, at, 1, old, null));
            return true;
        }
        faults.put(key, known.again(judged, at, old));
        return smoothingBack || started || !explained.isEmpty() || known.reloaded() != null || (known.old() && !old);
    }

    /** Takes back one report of the source that had only the code, once the log has given that Xid's text. */
    public void withdraw(KernelEvent bare) {
        Key key = key(bare);
        LoggedFault known = faults.get(key);
        if (known != null && known.count() > 1) {
            faults.put(key, known.counted(known.count() - 1));
        } else if (known != null && known.event().equals(bare)) {
            release(key::equals, "the kernel log shows that it was harmless");
        }
    }

    /**
     * Lets warnings and notices age out, and tells whether the findings changed.
     *
     * @param firstRead when the log was first read, from which an old critical record's day as a warning counts
     * @param confirmed whether live evidence agrees, which keeps an old critical record, and the Xid 94 that accounts
     *     for an error count
     */
    public boolean expire(Moment now, Moment firstRead, Predicate<Finding.Key> confirmed) {
        long waiting = faults.keySet().stream().filter(this::isWaiting).count();
        clock = now;
        boolean waitEnded = faults.keySet().stream().filter(this::isWaiting).count() != waiting;
        boolean aged = release(
                key -> hasAged(key, now, firstRead)
                        && !((key.isCritical() || key.isContained()) && confirmed.test(key.finding())),
                "it aged out");
        return aged || waitEnded;
    }

    /** The GPUs whose only uncorrectable memory errors on record were contained. */
    public Set<PciAddress> containedErrors() {
        Set<PciAddress> gpus = new HashSet<>();
        faults.keySet().stream()
                .filter(Key::isContained)
                .map(Key::pci)
                .filter(Objects::nonNull)
                .forEach(gpus::add);
        faults.keySet().stream()
                .filter(key -> key.isCritical() && key.meaning().reason() == Reason.GPU_MEMORY_ERROR)
                .forEach(key -> gpus.remove(key.pci()));
        return gpus;
    }

    /** Whether fresh samples would prove that some fault is over, or still counts. */
    public boolean awaitsSamples() {
        return faults.keySet().stream()
                .anyMatch(key -> key.isContained()
                        || key.isRecoveryAction()
                        || key.kind() == Kind.INIT_FAILED
                        || (key.meaning().severity() != Severity.INFO
                                && fault(key).reloaded() != null));
    }

    /**
     * Releases what fresh samples prove to be over, and tells whether anything was: a fault that a module load
     * followed, a failed start, and a recovery action that has gone back to None.
     */
    public boolean proveResets(Telemetry telemetry, Moment now) {
        hasSource = telemetry.state() != Telemetry.State.OFF;
        if (telemetry.state() != Telemetry.State.UP) {
            return false;
        }
        boolean any = release(
                key -> hasSettled(fault(key).reloaded(), RELOAD_SETTLES, now) && answers(key, telemetry),
                "the driver was reloaded and the GPU answers");
        // Without an address, the GPU that failed may be one that the source does not list.
        any |= release(
                key -> key.kind() == Kind.INIT_FAILED
                        && key.pci() != null
                        && (looksOnce || hasSettled(fault(key).last(), START_SETTLES, now))
                        && answers(key, telemetry),
                "a later start worked, and the GPU answers");
        for (Telemetry.Gpu gpu : telemetry.gpus()) {
            if (gpu.presence() == Telemetry.Presence.UP
                    && gpu.reading(Telemetry.Reading.RECOVERY_ACTION).orElse(-1) == RecoveryAction.NONE) {
                any |= releaseRecovered(gpu.pci(), now);
            }
        }
        return any;
    }

    /** Releases the faults behind these findings, and tells whether there were any. */
    public boolean releaseFindings(Predicate<Finding.Key> which, String why) {
        return release(key -> which.test(key.finding()), why);
    }

    /**
     * The standing faults as findings.
     *
     * @param confirmed whether live evidence agrees with a fault
     */
    public List<Finding> findings(Predicate<Finding.Key> confirmed) {
        List<Bursts.Fault> judged = new ArrayList<>();
        faults.forEach((key, fault) -> {
            boolean doubted = fault.old() && key.isCritical() && !confirmed.test(key.finding());
            boolean waiting = isWaiting(key) && !confirmed.test(key.finding());
            Meaning meaning = key.meaning();
            judged.add(
                    new Bursts.Fault(fault, waiting ? meaning.as(Severity.INFO, meaning.action()) : meaning, doubted));
        });
        return Bursts.fold(judged);
    }

    /** Whether a fault is only a notice so far, since what comes next may show it to be harmless. */
    private boolean isWaiting(Key key) {
        if (clock == null || looksOnce) {
            return false;
        }
        Duration age = clock.since(fault(key).first());
        return key.kind() == Kind.INIT_FAILED
                ? hasSource && key.pci() != null && age.compareTo(RETRY_WAIT) < 0
                : key.isContained() && key.meaning().severity() == Severity.WARNING && age.compareTo(BURST_WAIT) < 0;
    }

    /** Moves a run of Xid 94s from the GPU's memory errors to the job's. */
    private void takeBack(PeerAccessErrors.Run run) {
        LoggedFault records = run.records();
        Key memory = key(records.event());
        LoggedFault before = run.before();
        if (before == null) {
            release(memory::equals, "it came from a refused NVLink access, not from memory");
        } else {
            faults.put(memory, before);
        }
        KernelEvent marked = PeerAccessErrors.marked(records.event());
        LoggedFault known = faults.get(key(marked));
        add(
                key(marked),
                known == null
                        ? new LoggedFault(marked, records.first(), records.last(), records.count(), records.old(), null)
                        : known.again(marked, records.last(), records.old()).counted(known.count() + records.count()));
    }

    /** The driver does not log a start that works, but a job's fault well after a failed one shows that there was one. */
    private boolean releaseFailedStart(@Nullable PciAddress gpu, Moment at) {
        Key key = key(new KernelEvent(Kind.INIT_FAILED, KernelEvent.NO_CODE, gpu, ""));
        LoggedFault failed = faults.get(key);
        return failed != null
                && at.since(failed.last()).compareTo(Bursts.WINDOW) > 0
                && release(key::equals, "a job ran on the GPU later");
    }

    /** A fault that began after the burst of an Xid 154 is none that its action was for. */
    private boolean releaseRecovered(PciAddress gpu, Moment now) {
        List<LoggedFault> actions = actionsOf(gpu);
        if (actions.stream().anyMatch(action -> now.since(action.last()).compareTo(ACTION_SETTLES) < 0)) {
            return false;
        }
        return release(
                key -> gpu.equals(key.pci())
                        && actions.stream()
                                .anyMatch(
                                        action -> endsWithAction(key, Meaning.newAction(action.event()), action.last())
                                                && fault(key)
                                                                .first()
                                                                .since(action.last())
                                                                .compareTo(Bursts.WINDOW)
                                                        <= 0),
                "the driver says that the GPU needs no recovery any more");
    }

    private List<LoggedFault> actionsOf(@Nullable PciAddress gpu) {
        return faults.keySet().stream()
                .filter(key -> key.isRecoveryAction() && Objects.equals(gpu, key.pci()))
                .map(this::fault)
                .toList();
    }

    /** Whether a fault is over once its GPU's recovery action goes from this one to None. */
    private boolean endsWithAction(Key key, int action, Moment began) {
        boolean ledToIt = began.since(fault(key).last()).abs().compareTo(Bursts.WINDOW) <= 0;
        return key.isRecoveryAction()
                || (key.isCritical()
                        && RecoveryAction.endCures(action, key.meaning().reason(), ledToIt));
    }

    private boolean hasAged(Key key, Moment now, Moment firstRead) {
        LoggedFault fault = fault(key);
        return switch (key.meaning().severity()) {
            case CRITICAL -> fault.old() && now.since(firstRead).compareTo(WARNING_LIFE) >= 0;
            case WARNING -> now.since(fault.last()).compareTo(WARNING_LIFE) >= 0;
            case INFO -> now.since(fault.last()).compareTo(INFO_LIFE) >= 0;
        };
    }

    private static boolean hasSettled(@Nullable Moment change, Duration time, Moment now) {
        return change != null && now.since(change).compareTo(time) >= 0;
    }

    private static boolean answers(Key key, Telemetry telemetry) {
        List<Telemetry.Gpu> witnesses = telemetry.gpus().stream()
                .filter(gpu -> key.pci() == null
                        || key.kind() == Kind.SXID
                        || gpu.pci().equals(key.pci()))
                .toList();
        return !witnesses.isEmpty() && witnesses.stream().allMatch(gpu -> gpu.presence() == Telemetry.Presence.UP);
    }

    /** The client's version comes first in a mismatch. */
    private boolean wantedVersion(Key mismatch, KernelEvent load) {
        Matcher wanted = VERSION.matcher(fault(mismatch).event().text());
        Matcher loaded = VERSION.matcher(load.text());
        return wanted.find() && loaded.find() && wanted.group().equals(loaded.group());
    }

    private void add(Key key, LoggedFault fault) {
        faults.put(key, fault);
        if (faults.size() > MAX_FAULTS) {
            Key least = Collections.min(
                    faults.keySet(), Comparator.comparing(held -> held.meaning().severity()));
            remove(least);
        }
    }

    private boolean release(Predicate<Key> which, String why) {
        List<Key> gone = faults.keySet().stream().filter(which).toList();
        for (Key key : gone) {
            released.note(key.finding(), key.meaning().severity(), why);
            remove(key);
        }
        return !gone.isEmpty();
    }

    private void remove(Key key) {
        faults.remove(key);
        if (key.isContained()) {
            peerErrors.forget(key.pci());
        }
    }

    private LoggedFault fault(Key key) {
        return requireNonNull(faults.get(key));
    }

    private Key key(KernelEvent event) {
        return new Key(event.kind(), event.code(), event.pci(), Meaning.of(event, xidSeverities));
    }

    /** Hears why each fault ceased to stand. */
    @FunctionalInterface
    public interface Releases {
        Releases UNHEARD = (fault, severity, why) -> {};

        void note(Finding.Key fault, Severity severity, String why);
    }

    private record Key(Kind kind, int code, @Nullable PciAddress pci, Meaning meaning) {
        boolean isCritical() {
            return meaning.severity() == Severity.CRITICAL;
        }

        /** Any job can cause the Xid 94 of a refused NVLink access, so that one accounts for no memory error. */
        boolean isContained() {
            return kind == Kind.XID
                    && code == PeerAccessErrors.CONTAINED
                    && meaning.reason() == Reason.GPU_MEMORY_ERROR;
        }

        boolean isRecoveryAction() {
            return kind == Kind.XID && code == Meaning.RECOVERY_ACTION;
        }

        Finding.Key finding() {
            return new Finding.Key(meaning.reason(), pci);
        }
    }
}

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

    private static final int CONTAINED = 94;
    private static final int SMOOTHING_BACK = 162;
    private static final int SMOOTHING_OFF = 163;
    private static final Pattern VERSION = Pattern.compile("\\b\\d{3}\\.\\d+(?:\\.\\d+)?\\b");

    private final Map<Integer, Severity> xidSeverities;
    private final Releases released;
    private final Map<Key, LoggedFault> faults = new LinkedHashMap<>();

    /**
     * Starts empty.
     *
     * @param xidSeverities the user's own severity for some codes
     */
    public FaultLedger(Map<Integer, Severity> xidSeverities, Releases released) {
        this.xidSeverities = xidSeverities;
        this.released = released;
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
        if (Meaning.isRecovery(event)) {
            return release(
                    key -> Objects.equals(key.pci(), event.pci()) && key.isCritical(),
                    "the driver says that the GPU has recovered (Xid 154)");
        }
        boolean smoothingBack = event.kind() == Kind.XID
                && event.code() == SMOOTHING_BACK
                && release(
                        key -> key.code() == SMOOTHING_OFF && Objects.equals(key.pci(), event.pci()),
                        "power smoothing is back (Xid 162)");
        Key key = key(event);
        LoggedFault known = faults.get(key);
        if (known == null) {
            add(key, new LoggedFault(event, at, at, 1, old, null));
            return true;
        }
        faults.put(key, known.again(event, at, old));
        return smoothingBack || known.reloaded() != null || (known.old() && !old);
    }

    /**
     * Lets warnings and notices age out, and tells whether any did.
     *
     * @param firstRead when the log was first read, from which an old critical record's day as a warning counts
     * @param confirmed whether live evidence agrees, which keeps an old critical record, and the Xid 94 that accounts
     *     for an error count
     */
    public boolean expire(Moment now, Moment firstRead, Predicate<Finding.Key> confirmed) {
        return release(
                key -> hasAged(key, now, firstRead)
                        && !((key.isCritical() || key.isContained()) && confirmed.test(key.finding())),
                "it aged out");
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

    /** Whether fresh samples would prove that some fault was cured by a later module load, or still counts. */
    public boolean awaitsSamples() {
        return faults.keySet().stream()
                .anyMatch(key -> key.isContained()
                        || (key.meaning().severity() != Severity.INFO
                                && fault(key).reloaded() != null));
    }

    /** Releases faults that were followed by a module load and then by fresh samples, and tells whether any was. */
    public boolean proveResets(Telemetry telemetry, Moment now) {
        return telemetry.state() == Telemetry.State.UP
                && release(
                        key -> {
                            Moment loaded = fault(key).reloaded();
                            return loaded != null
                                    && now.since(loaded).compareTo(RELOAD_SETTLES) >= 0
                                    && answers(key, telemetry);
                        },
                        "the driver was reloaded and the GPU answers");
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
            judged.add(new Bursts.Fault(fault, key.meaning(), doubted));
        });
        return Bursts.fold(judged);
    }

    private boolean hasAged(Key key, Moment now, Moment firstRead) {
        LoggedFault fault = fault(key);
        return switch (key.meaning().severity()) {
            case CRITICAL -> fault.old() && now.since(firstRead).compareTo(WARNING_LIFE) >= 0;
            case WARNING -> now.since(fault.last()).compareTo(WARNING_LIFE) >= 0;
            case INFO -> now.since(fault.last()).compareTo(INFO_LIFE) >= 0;
        };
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
            faults.remove(least);
        }
    }

    private boolean release(Predicate<Key> which, String why) {
        List<Key> gone = faults.keySet().stream().filter(which).toList();
        for (Key key : gone) {
            released.note(key.finding(), key.meaning().severity(), why);
            faults.remove(key);
        }
        return !gone.isEmpty();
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

        boolean isContained() {
            return kind == Kind.XID && code == CONTAINED;
        }

        Finding.Key finding() {
            return new Finding.Key(meaning.reason(), pci);
        }
    }
}

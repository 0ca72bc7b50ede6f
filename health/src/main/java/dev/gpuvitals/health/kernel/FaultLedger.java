package dev.gpuvitals.health.kernel;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.internal.Sighting;
import dev.gpuvitals.health.kernel.KernelEvent.Kind;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The driver's records that no later evidence has undone. Repeats are counted, so a storm takes no memory. It says what
 * they mean and how long each counts; the monitor's lifecycle decides when one has aged out or is cleared. One thread
 * owns it.
 */
public final class FaultLedger {
    /** Distinct faults held. Past it the least serious and oldest gives way. */
    public static final int MAX_FAULTS = 512;

    /** Why a fault is released that never was one. */
    public static final String HARMLESS = "the kernel log shows that it was harmless";

    private static final Duration WARNING_LIFE = Duration.ofHours(24);
    private static final Duration INFO_LIFE = Duration.ofHours(1);

    /** Time for the rest of the burst, which may show that an Xid 94 is not about memory. */
    private static final Duration BURST_WAIT = Duration.ofSeconds(3);

    /** Time for the source to open the GPU again, which makes the driver retry a failed start. */
    private static final Duration RETRY_WAIT = Duration.ofSeconds(45);

    private final PeerAccessErrors peerErrors = new PeerAccessErrors();
    private final FaultTable faults;
    private final Recoveries recoveries;

    /** When it was last judged. A saved log has no such time, and so waits for nothing. */
    private @Nullable Moment clock;

    private boolean hasSource;
    private boolean looksOnce;

    /**
     * Starts empty.
     *
     * @param xidSeverities the user's own severity for some codes
     */
    public FaultLedger(Map<Integer, Severity> xidSeverities, Releases released) {
        faults = new FaultTable(xidSeverities, MAX_FAULTS, (key, why) -> {
            if (why != null) {
                released.note(key.finding(), key.severity(), why);
            }
            if (key.isContained()) {
                peerErrors.forget(key.pci());
            }
        });
        recoveries = new Recoveries(faults);
    }

    /** Makes a ledger that is judged once, after the source has tried the GPUs, and so waits for nothing. */
    public static FaultLedger forOneLook(Map<Integer, Severity> xidSeverities, Releases released) {
        FaultLedger ledger = new FaultLedger(xidSeverities, released);
        ledger.looksOnce = true;
        return ledger;
    }

    /** Whether DCGM's or NVML's report of this Xid should wait for the log's, which says how serious it is. */
    public static boolean needsText(int code) {
        return Judgement.needsText(code);
    }

    /** Whether a fault that was released for this reason was cured by a reset of its GPU. */
    public static boolean provesReset(String why) {
        return Recoveries.RESETS.contains(why);
    }

    /** Takes back a fault from {@link #faults}, judged by the present settings. */
    public void restore(LoggedFault fault) {
        if (fault.event().kind() != Kind.MODULE_LOAD) {
            faults.put(faults.keyOf(fault.event()), fault);
        }
    }

    public boolean isEmpty() {
        return faults.isEmpty();
    }

    public List<LoggedFault> faults() {
        return faults.keys().map(faults::get).toList();
    }

    /**
     * Takes one record, and tells whether it was more than a repeat.
     *
     * @param old whether it was over an hour old when the log was first read
     */
    public boolean record(KernelEvent event, Moment at, boolean old) {
        if (event.kind() == Kind.MODULE_LOAD) {
            recoveries.byModuleLoad(event, at);
            return true;
        }
        if (Judgement.isRecovery(event)) {
            return recoveries.byEndOfAction(event, at);
        }
        boolean cured = event.kind() == Kind.XID && recoveries.byXid(event, at);
        List<PeerAccessErrors.Run> explained = peerErrors.explainedBy(event, at);
        explained.forEach(this::takeBack);
        FaultTable.Key key = faults.keyOf(event);
        LoggedFault known = faults.find(key);
        KernelEvent judged = peerErrors.judge(event, at, old, known);
        if (!judged.equals(event)) {
            key = faults.keyOf(judged);
            known = faults.find(key);
        }
        faults.put(key, known == null ? new LoggedFault(judged, at, at, 1, old, null) : known.again(judged, at, old));
        return known == null || cured || !explained.isEmpty() || known.reloaded() != null || (known.old() && !old);
    }

    /** Takes back one report of the source that had only the code, once the log has given that Xid's text. */
    public void withdraw(KernelEvent bare) {
        FaultTable.Key key = faults.keyOf(bare);
        LoggedFault known = faults.find(key);
        if (known != null && known.count() > 1) {
            faults.put(key, known.counted(known.count() - 1));
        } else if (known != null && known.event().equals(bare)) {
            faults.removeIf(key::equals, HARMLESS);
        }
    }

    /** The GPUs whose only uncorrectable memory errors on record were contained. */
    public Set<PciAddress> containedErrors() {
        if (isEmpty()) {
            return Set.of();
        }
        Set<PciAddress> gpus = new HashSet<>();
        faults.keys()
                .filter(FaultTable.Key::isContained)
                .map(FaultTable.Key::pci)
                .filter(Objects::nonNull)
                .forEach(gpus::add);
        faults.keys()
                .filter(key -> key.isCritical() && key.judged().reason() == Reason.GPU_MEMORY_ERROR)
                .forEach(key -> gpus.remove(key.pci()));
        return gpus;
    }

    /** Whether fresh samples would prove that some fault is over, or still counts. */
    public boolean awaitsSamples() {
        return faults.keys().anyMatch(FaultTable.Key::isContained) || recoveries.awaitsSamples();
    }

    /**
     * Releases what fresh samples prove to be over, and tells whether anything was: a fault that a module load
     * followed, a failed start, and a recovery action that has gone back to None.
     */
    public boolean proveResets(Telemetry telemetry, Moment now) {
        hasSource = telemetry.state() != Telemetry.State.OFF;
        return recoveries.bySamples(telemetry, now, looksOnce);
    }

    /**
     * The faults as findings.
     *
     * @param confirmed whether live evidence agrees with a fault
     */
    public List<Finding> findings(Predicate<Finding.Key> confirmed) {
        return Bursts.fold(faults.keys().map(key -> judge(key, confirmed)).toList());
    }

    /**
     * The same for the lifecycle: each fault with the finding that it is part of, and the end of its life.
     *
     * @param firstRead when the log was first read, from which an old critical record's day as a warning counts
     */
    public List<Sighting> sightings(Moment now, Moment firstRead, Predicate<Finding.Key> confirmed) {
        clock = now;
        Map<Finding.Key, Finding> folded =
                findings(confirmed).stream().collect(Collectors.toMap(Finding::key, finding -> finding));
        return faults.keys()
                .map(key ->
                        new Sighting(key, requireNonNull(folded.get(key.finding())), end(key, firstRead, confirmed)))
                .toList();
    }

    /** What another check must have raised before one of those sightings counts; empty if the record is enough. */
    public static Set<String> confirmation(Sighting fault) {
        return DriverRules.confirmation(((FaultTable.Key) fault.id()).kind());
    }

    /** Whether one of those sightings is an Xid 94, which accounts for an uncorrectable error that a GPU counts. */
    public static boolean isContained(Sighting fault) {
        return fault.id() instanceof FaultTable.Key key && key.isContained();
    }

    /** Drops the records behind one of those sightings. */
    public void forget(Sighting fault) {
        faults.removeIf(fault.id()::equals, null);
    }

    /** Releases the faults behind these findings, and tells whether there were any. */
    public boolean releaseFindings(Predicate<Finding.Key> which, String why) {
        return faults.removeIf(key -> which.test(key.finding()), why);
    }

    /** For a ledger with no lifecycle: drops each fault whose life has ended, and tells whether the findings changed. */
    public boolean expire(Moment now, Moment firstRead, Predicate<Finding.Key> confirmed) {
        List<Finding> before = findings(confirmed);
        clock = now;
        return faults.removeIf(key -> end(key, firstRead, confirmed) <= now.micros(), "it aged out")
                || !findings(confirmed).equals(before);
    }

    /** Live evidence keeps an old critical record, and the Xid 94 that accounts for an error count. */
    private long end(FaultTable.Key key, Moment firstRead, Predicate<Finding.Key> confirmed) {
        if ((key.isCritical() || key.isContained()) && confirmed.test(key.finding())) {
            return Sighting.NEVER;
        }
        LoggedFault fault = faults.get(key);
        return switch (key.severity()) {
            case CRITICAL -> fault.old() ? firstRead.plus(WARNING_LIFE).micros() : Sighting.NEVER;
            case WARNING -> fault.last().plus(WARNING_LIFE).micros();
            case INFO -> fault.last().plus(INFO_LIFE).micros();
        };
    }

    private Bursts.Fault judge(FaultTable.Key key, Predicate<Finding.Key> confirmed) {
        LoggedFault fault = faults.get(key);
        boolean doubted = fault.old() && key.isCritical() && !confirmed.test(key.finding());
        boolean waiting = isWaiting(key) && !confirmed.test(key.finding());
        Judgement judged = key.judged();
        return new Bursts.Fault(fault, waiting ? judged.as(Severity.INFO, judged.remedy()) : judged, doubted);
    }

    /** Whether a fault is only a notice so far, since what comes next may show it to be harmless. */
    private boolean isWaiting(FaultTable.Key key) {
        if (clock == null || looksOnce) {
            return false;
        }
        Duration age = clock.since(faults.get(key).first());
        return key.kind() == Kind.INIT_FAILED
                ? hasSource && key.pci() != null && age.compareTo(RETRY_WAIT) < 0
                : key.isContained() && key.severity() == Severity.WARNING && age.compareTo(BURST_WAIT) < 0;
    }

    /** Moves a run of Xid 94s from the GPU's memory errors to the job's. */
    private void takeBack(PeerAccessErrors.Run run) {
        LoggedFault records = run.records();
        FaultTable.Key memory = faults.keyOf(records.event());
        LoggedFault before = run.before();
        if (before == null) {
            faults.removeIf(memory::equals, "it came from a refused NVLink access, not from memory");
        } else {
            faults.put(memory, before);
        }
        KernelEvent marked = PeerAccessErrors.marked(records.event());
        LoggedFault known = faults.find(faults.keyOf(marked));
        faults.put(
                faults.keyOf(marked),
                known == null
                        ? new LoggedFault(marked, records.first(), records.last(), records.count(), records.old(), null)
                        : known.again(marked, records.last(), records.old()).counted(known.count() + records.count()));
    }

    /** Hears why each fault ceased to stand. */
    @FunctionalInterface
    public interface Releases {
        Releases UNHEARD = (fault, severity, why) -> {};

        void note(Finding.Key fault, Severity severity, String why);
    }
}

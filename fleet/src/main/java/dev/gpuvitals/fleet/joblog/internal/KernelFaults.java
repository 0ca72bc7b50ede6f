package dev.gpuvitals.fleet.joblog.internal;

import dev.gpuvitals.health.kernel.KernelEvent;
import dev.gpuvitals.health.kernel.XidCatalog;
import dev.gpuvitals.health.kernel.XidClass;
import dev.gpuvitals.health.log.internal.HostNames;
import dev.gpuvitals.health.log.internal.LogEvent;
import dev.gpuvitals.health.log.internal.SavedHost;
import dev.gpuvitals.health.log.internal.SavedLog;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.rule.internal.FindingTemplate;
import dev.gpuvitals.health.rule.internal.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the kernels' logs beside a job's say that could have ended it, and when. One thread owns it. */
final class KernelFaults {
    static final int MAX_FAULTS = 20_000;

    /** Of one kind on one device. The latest are kept, since a log is saved soon after the job. */
    private static final int MAX_REPEATS = 16;

    private static final Duration SAME_BURST = Duration.ofMinutes(1);
    private static final Pattern PID = Pattern.compile("pid=(\\d{1,8})");

    /** A contained memory error ends the process, but so also does the loss of a peer that logs {@link #PEER_ACCESS}. */
    static final int CONTAINED = 94;

    static final int PEER_ACCESS = 137;

    /** The rules whose one line is a link going down, which is no fault of the node until it repeats. */
    private static final String LINK_DOWN = "RailFlapping";

    private final Map<Key, List<Fault>> faults = new LinkedHashMap<>();

    /** The host that the names of each folder's files give, or "" where they give several. */
    private final Map<String, String> hostsOfFolders = new HashMap<>();

    private int count;
    private int hosts;
    private @Nullable Instant latest;

    void take(LogEvent.Match match) {
        if (!match.isFault() || match.rule().log().kind() != Log.Kind.KERNEL) {
            return;
        }
        FindingTemplate finding = match.rule().finding();
        if (match.rule().event() != null) {
            KernelEvent event = match.event();
            Kind kind = kindOf(event);
            if (kind != null) {
                add(kind, match, event.code(), event.pci(), titleOf(event));
            }
        } else if (finding != null) {
            boolean isLink = finding.reason().equals(LINK_DOWN);
            if (isLink || (finding.severity() == Severity.CRITICAL && finding.action() != Action.FIX_SOFTWARE)) {
                add(
                        isLink ? Kind.LINK : finding.subject() == Subject.Kind.GPU ? Kind.GPU : Kind.HOST,
                        match,
                        KernelEvent.NO_CODE,
                        PciAddress.parse(match.groups().getOrDefault("pci", "")).orElse(null),
                        isLink ? "a network link going down" : finding.reason());
            }
        }
    }

    void takeKill(String host, int pid, Optional<Instant> time, String line) {
        add(
                new Key(Kind.OOM_KILL, host, pid, ""),
                new Fault(
                        Kind.OOM_KILL,
                        SavedHost.nameOf(host).orElse(null),
                        KernelEvent.NO_CODE,
                        null,
                        time.orElse(null),
                        "the OOM killer",
                        EventLog.cut(line),
                        pid));
    }

    void noteFile(String path) {
        String[] parts = path.split("/", -1);
        if (parts.length > 1 && hostsOfFolders.size() < MAX_FAULTS) {
            HostNames.ofFile(parts[parts.length - 1], true)
                    .ifPresent(host ->
                            hostsOfFolders.merge(parts[parts.length - 2], host, (a, b) -> a.equals(b) ? a : ""));
        }
    }

    /** A folder such as {@code inc-7} is taken for a host. This is the one host that its files are named after. */
    Optional<String> hostOfFilesIn(String folder) {
        return Optional.ofNullable(hostsOfFolders.get(folder)).filter(host -> !host.isEmpty());
    }

    List<Fault> all() {
        return faults.values().stream().flatMap(List::stream).toList();
    }

    /** Takes the number of hosts that the input has anything about, with or without faults. */
    void noteHosts(int number) {
        hosts = number;
    }

    boolean isOfOneHost() {
        return hosts <= 1;
    }

    Optional<Instant> latest() {
        return Optional.ofNullable(latest);
    }

    private void add(Kind kind, LogEvent.Match match, int code, @Nullable PciAddress pci, String title) {
        Key key = new Key(kind, match.host(), code, pci == null ? title : pci);
        Instant time =
                match.at().wall().isAfter(SavedLog.UNDATED_BEFORE) ? match.at().wall() : null;
        List<Fault> known = faults.getOrDefault(key, List.of());
        Instant last = known.isEmpty() ? null : known.get(known.size() - 1).time();
        if (!known.isEmpty()
                && (time == null
                        || (last != null
                                && time.isBefore(last.plus(SAME_BURST))
                                && last.isBefore(time.plus(SAME_BURST))))) {
            return;
        }
        Matcher pid = PID.matcher(match.text());
        add(
                key,
                new Fault(
                        kind,
                        SavedHost.nameOf(match.host()).orElse(null),
                        code,
                        pci == null ? null : pci.toString(),
                        time,
                        title,
                        EventLog.cut(match.text()),
                        pid.find() ? Integer.parseInt(pid.group(1)) : -1));
    }

    private void add(Key key, Fault fault) {
        // A storm of harmless records must leave room for one that matters.
        boolean isMinor = fault.kind() != Kind.GPU && fault.kind() != Kind.HOST && fault.kind() != Kind.PEER_LOST;
        if (count >= (isMinor ? MAX_FAULTS / 2 : MAX_FAULTS)) {
            return;
        }
        List<Fault> known = faults.computeIfAbsent(key, absent -> new ArrayList<>());
        known.add(fault);
        if (known.size() > MAX_REPEATS) {
            known.remove(1);
        } else {
            count++;
        }
        if (fault.time() != null && (latest == null || fault.time().isAfter(latest))) {
            latest = fault.time();
        }
    }

    private static @Nullable Kind kindOf(KernelEvent event) {
        return switch (event.kind()) {
            case FALLEN_OFF_BUS -> Kind.GPU;
            case SXID -> event.text().contains(", Fatal,") ? Kind.HOST : null;
            case XID -> {
                if (XidCatalog.severityOf(event.code()) == Severity.CRITICAL || event.code() == CONTAINED) {
                    yield Kind.GPU;
                }
                if (event.code() == PEER_ACCESS) {
                    yield Kind.PEER_LOST;
                }
                if (XidCatalog.classOf(event.code()) == XidClass.NVLINK) {
                    yield Kind.NVLINK_WARNING;
                }
                // Xid 45 is the cleanup after any kill.
                yield XidCatalog.classOf(event.code()) == XidClass.APPLICATION && event.code() != 45
                        ? Kind.APPLICATION
                        : null;
            }
            default -> null;
        };
    }

    private static String titleOf(KernelEvent event) {
        return switch (event.kind()) {
            case XID -> XidCatalog.title(event.code());
            case SXID -> "a fatal NVSwitch error";
            default -> "that a GPU has fallen off the bus";
        };
    }

    /**
     * What makes a fault a repeat.
     *
     * @param number its code, or the pid of a process that was killed
     * @param device its address, or else its title
     */
    private record Key(Kind kind, String host, int number, Object device) {
        // A storm looks up a key for each record, and the methods that a record is given are several times slower.
        @Override
        public int hashCode() {
            return 31 * (1021 * host.hashCode() + number) + device.hashCode();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && kind == key.kind
                    && number == key.number
                    && host.equals(key.host)
                    && device.equals(key.device);
        }
    }

    enum Kind {
        GPU,
        /** Any other part of the host. */
        HOST,
        LINK,
        /** An Xid that a job's own code causes. */
        APPLICATION,
        PEER_LOST,
        /** An NVLink's Xid that a job can live through. */
        NVLINK_WARNING,
        OOM_KILL
    }

    /** The host and the time are null where the log does not give them, and the pid is -1. */
    record Fault(
            Kind kind,
            @Nullable String host,
            int code,
            @Nullable String pci,
            @Nullable Instant time,
            String title,
            String line,
            int pid) {}
}

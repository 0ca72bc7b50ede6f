package dev.gpuvitals.health.journal;

import static java.util.Objects.requireNonNullElse;

import dev.gpuvitals.health.kernel.KernelEvent;
import dev.gpuvitals.health.kernel.KmsgCursor;
import dev.gpuvitals.health.kernel.LoggedFault;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as lines that each stand alone, so damage costs only the lines that it touches. The cursor counts only
 * when every fault before it is whole; otherwise the kernel log is read again, so that none is forgotten.
 */
public final class JournalFormat {
    /** Raised only for a change that an older release would misread; it skips names and types that it does not know. */
    static final int VERSION = 1;

    /** More than a whole journal has. Millions of lines of rubbish would hold up the start for minutes. */
    private static final int MAX_DAMAGED_LINES = 10_000;

    private static final int MAX_EVIDENCE = 24;
    private static final int MAX_EVIDENCE_CHARS = 1200;

    private JournalFormat() {}

    public static byte[] encode(Snapshot snapshot) throws IOException {
        List<JournalLine> lines = new ArrayList<>();
        lines.add(JournalLine.ofType("gpu-vitals-journal").with("format", VERSION));
        Snapshot.Boot boot = snapshot.boot();
        if (boot != null) {
            lines.add(JournalLine.ofType("boot")
                    .with("id", boot.id())
                    .with("firstRunMicros", boot.firstRunMicros())
                    .with("lastXid", boot.lastXid()));
        }
        lines.add(JournalLine.ofType("gpus").withAll("pci", new TreeSet<>(snapshot.gpus())));
        snapshot.faults().forEach(fault -> lines.add(line(fault)));
        lines.add(JournalLine.ofType("cursor")
                .with("sequence", snapshot.cursor().sequence())
                .with("micros", snapshot.cursor().micros())
                .with("faults", snapshot.faults().size()));
        snapshot.standing()
                .forEach((check, findings) -> findings.forEach(
                        finding -> lines.add(line("finding", finding).with("check", check))));
        snapshot.incidents()
                .forEach(incident -> lines.add(line("incident", incident.finding())
                        .with("id", incident.id())
                        .with("opened", incident.opened())
                        .with("closed", incident.closed())
                        .with("resolution", incident.resolution())));
        lines.add(JournalLine.ofType("end"));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (JournalLine line : lines) {
            line.writeTo(out);
        }
        return out.toByteArray();
    }

    static Decoded decode(byte[] bytes) {
        Parts parts = new Parts();
        String damage = null;
        int from = 0;
        for (int number = 1, damaged = 0; from < bytes.length && damaged < MAX_DAMAGED_LINES; number++) {
            int to = from;
            while (to < bytes.length && bytes[to] != '\n') {
                to++;
            }
            try {
                JournalLine line = JournalLine.parse(bytes, from, to);
                if (line.find("format").isPresent() && line.number("format") != VERSION) {
                    return new Decoded(Snapshot.EMPTY, "it has format " + line.number("format") + ", not " + VERSION);
                }
                parts.add(line);
            } catch (IOException | IllegalArgumentException | DateTimeException unreadable) {
                damage = requireNonNullElse(damage, "line " + number + " is damaged");
                damaged++;
            }
            from = to + 1;
        }
        if (damage == null && !parts.ended) {
            damage = "it is cut short";
        }
        // Even a journal with no whole boot line shows that this is not the agent's first run.
        Snapshot.Boot boot =
                parts.boot == null && damage != null ? new Snapshot.Boot("", 0, Instant.EPOCH) : parts.boot;
        return new Decoded(
                new Snapshot(boot, parts.cursor, parts.gpus, parts.faults, parts.standing, parts.incidents), damage);
    }

    private static JournalLine line(LoggedFault fault) {
        JournalLine line = JournalLine.ofType("fault")
                .with("kind", fault.event().kind())
                .with("code", fault.event().code())
                .with("pci", fault.event().pci())
                .with("text", fault.event().text())
                .with("count", fault.count())
                .with("old", fault.old());
        put(line, "first", fault.first());
        put(line, "last", fault.last());
        put(line, "reloaded", fault.reloaded());
        return line;
    }

    private static LoggedFault fault(JournalLine line) {
        return new LoggedFault(
                new KernelEvent(
                        KernelEvent.Kind.valueOf(line.text("kind")),
                        (int) line.number("code"),
                        pci(line),
                        line.text("text")),
                moment(line, "first"),
                moment(line, "last"),
                line.number("count"),
                Boolean.parseBoolean(line.text("old")),
                line.find("reloaded").isPresent() ? moment(line, "reloaded") : null);
    }

    private static JournalLine line(String type, Finding finding) {
        return JournalLine.ofType(type)
                .with("reason", finding.reason().label())
                .with("severity", finding.severity())
                .with("pci", finding.pci())
                .with("since", finding.since())
                .with("message", finding.message())
                .with("remedy", finding.remedy())
                .with(
                        "causedBy",
                        finding.causedBy() == null ? null : finding.causedBy().label())
                .withAll(
                        "evidence",
                        finding.evidence().stream()
                                .limit(MAX_EVIDENCE)
                                .map(JournalFormat::clip)
                                .toList())
                .withAll("workloads", finding.workloads());
    }

    private static String clip(String text) {
        return text.length() > MAX_EVIDENCE_CHARS ? text.substring(0, MAX_EVIDENCE_CHARS) : text;
    }

    private static Finding finding(JournalLine line) {
        return new Finding(
                Reason.ofLabel(line.text("reason")).orElseThrow(IllegalArgumentException::new),
                Severity.valueOf(line.text("severity")),
                pci(line),
                line.time("since"),
                line.text("message"),
                line.list("evidence"),
                line.text("remedy"),
                line.find("causedBy").flatMap(Reason::ofLabel).orElse(null),
                line.list("workloads"));
    }

    private static Incident incident(JournalLine line) {
        return new Incident(
                line.text("id"),
                finding(line),
                line.time("opened"),
                line.find("closed").map(Instant::parse).orElse(null),
                line.find("resolution").orElse(null));
    }

    private static void put(JournalLine line, String name, @Nullable Moment moment) {
        if (moment != null) {
            line.with(name, moment.wall()).with(name + "Micros", moment.micros());
        }
    }

    private static Moment moment(JournalLine line, String name) {
        return new Moment(line.time(name), line.number(name + "Micros"));
    }

    private static @Nullable PciAddress pci(JournalLine line) {
        return line.find("pci").flatMap(PciAddress::parse).orElse(null);
    }

    /** What could be read, and what is wrong with the rest. */
    record Decoded(Snapshot snapshot, @Nullable String damage) {}

    private static final class Parts {
        Snapshot.@Nullable Boot boot;

        KmsgCursor cursor = KmsgCursor.START;
        boolean ended;

        final Set<PciAddress> gpus = new HashSet<>();
        final List<LoggedFault> faults = new ArrayList<>();
        final Map<String, List<Finding>> standing = new LinkedHashMap<>();
        final List<Incident> incidents = new ArrayList<>();

        void add(JournalLine line) {
            switch (line.text("type")) {
                case "boot" ->
                    boot = new Snapshot.Boot(line.text("id"), line.number("firstRunMicros"), line.time("lastXid"));
                case "gpus" ->
                    line.list("pci")
                            .forEach(address -> PciAddress.parse(address).ifPresent(gpus::add));
                case "fault" -> faults.add(fault(line));
                case "finding" ->
                    standing.computeIfAbsent(line.text("check"), check -> new ArrayList<>())
                            .add(finding(line));
                case "incident" -> incidents.add(incident(line));
                case "cursor" -> {
                    if (line.number("faults") == faults.size()) {
                        cursor = new KmsgCursor(line.number("sequence"), line.number("micros"));
                    }
                }
                case "end" -> ended = true;
                default -> {}
            }
        }
    }
}

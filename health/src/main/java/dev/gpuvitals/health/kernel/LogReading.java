package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows a saved log line by line: joins messages of several lines, and notices reboots. One thread owns it. */
final class LogReading {
    private static final int MAX_MESSAGE_LINES = 4;
    private static final int MAX_REPEATS = 1000;
    private static final Pattern REPEATED = Pattern.compile("message repeated (\\d{1,9}) times");
    private static final Pattern NEW_MESSAGE =
            Pattern.compile("NVRM: (?:Xid|GPU|API mismatch|The NVIDIA|loading|RmInitAdapter)");

    private final DriverMessages messages = new DriverMessages();
    private final Set<LogExplanation.Released> released = new LinkedHashSet<>();
    private final FaultLedger ledger;
    private final boolean drill;
    private final LogClock clock;
    private final Consumer<KernelEvent> listener;

    /** Up to two of the hosts that faults came from. */
    private final Set<String> hosts = new HashSet<>();

    private final List<LogLine> pending = new ArrayList<>();
    private @Nullable LogLine previous;
    private @Nullable Moment lastEvent;
    private boolean lastWasBare;
    private long events;
    private long ignored;

    LogReading(
            Map<Integer, Severity> xidSeverities, boolean drill, ZonedDateTime today, Consumer<KernelEvent> listener) {
        this.drill = drill;
        this.listener = listener;
        clock = new LogClock(today);
        ledger = new FaultLedger(xidSeverities, this::noteRelease);
    }

    void accept(String text) {
        LogLine line = LogLine.parse(text, previous).orElse(null);
        if (line == null) {
            return;
        }
        previous = line;
        if (!pending.isEmpty()
                && (!line.message().startsWith("NVRM: ")
                        || NEW_MESSAGE.matcher(line.message()).lookingAt())) {
            flush();
        }
        if (line.message().startsWith(LogLine.BOOT)) {
            boot(line);
            return;
        }
        pending.add(line);
        if (pending.size() == MAX_MESSAGE_LINES || !DriverMessages.hasMoreLines(pendingMessage())) {
            flush();
        }
    }

    LogExplanation finish(@Nullable String problem) {
        flush();
        return new LogExplanation(ledger.findings(fault -> true), List.copyOf(released), events, ignored, problem);
    }

    private String pendingMessage() {
        return pending.size() == 1
                ? pending.get(0).message()
                : pending.stream().map(line -> line.message().stripTrailing()).collect(Collectors.joining("\n"));
    }

    private void flush() {
        if (!pending.isEmpty()) {
            LogLine first = pending.get(0);
            Optional<KernelEvent> event = messages.read(pendingMessage());
            pending.clear();
            event.ifPresent(found -> record(found, first));
        }
    }

    private void record(KernelEvent event, LogLine line) {
        boolean listed = event.kind() != KernelEvent.Kind.MODULE_LOAD;
        if (!line.fromKernel() && !drill) {
            ignored += listed ? 1 : 0;
            return;
        }
        Moment at = clock.read(line.prefix());
        for (int left = repeats(line.prefix()); left > 0; left--) {
            ledger.record(event, at, false);
            if (listed) {
                events++;
                listener.accept(event);
            }
        }
        if (listed) {
            lastEvent = at;
            lastWasBare = line.prefix().isBlank();
            if (hosts.size() < 2 && !line.host().isEmpty()) {
                hosts.add(line.host());
            }
        }
    }

    /** rsyslog can fold equal lines into one. */
    private static int repeats(String prefix) {
        if (!prefix.contains("repeated")) {
            return 1;
        }
        Matcher times = REPEATED.matcher(prefix);
        return times.find() ? Math.min(MAX_REPEATS, Integer.parseInt(times.group(1))) : 1;
    }

    /** A boot releases faults only if it can be the same node's, and came after them. */
    private void boot(LogLine line) {
        if (lastEvent == null || !line.fromKernel()) {
            return;
        }
        Moment at = clock.read(line.prefix());
        // nvidia-bug-report.sh quotes /proc/version, which reads like a boot line with no time.
        boolean quoted = line.prefix().isBlank() && !lastWasBare;
        boolean earlier =
                LogClock.isDated(at) && LogClock.isDated(lastEvent) && at.wall().isBefore(lastEvent.wall());
        boolean elsewhere = !line.host().isEmpty() && !Set.of(line.host()).containsAll(hosts);
        if (!quoted && !earlier && !elsewhere) {
            ledger.releaseFindings(fault -> true, "the node rebooted");
            hosts.clear();
        }
    }

    private void noteRelease(Finding.Key fault, Severity severity, String why) {
        if (severity != Severity.INFO && released.size() < FaultLedger.MAX_FAULTS) {
            released.add(new LogExplanation.Released(fault, why));
        }
    }
}

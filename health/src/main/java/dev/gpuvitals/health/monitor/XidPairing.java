package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Pairs the kernel log's report of an Xid with the telemetry source's, so that it counts once. Their times can be far
 * apart: DCGM takes one event a second from the driver and dates it then, a remote engine has its own clock, and either
 * route can stall. So while the log is complete, reports of one GPU and code pair in their order, whatever their times.
 * One thread owns it.
 */
final class XidPairing {
    /** How far apart the two may date one Xid when the log may have missed some. */
    static final Duration WINDOW = Duration.ofSeconds(10);

    private static final long WINDOW_MICROS = TimeUnit.MICROSECONDS.convert(WINDOW);

    /** Runs span a second, so that the window holds for all of their reports. */
    private static final long RUN_MICROS = 1_000_000;

    private static final long NO_STRETCH = -1;
    private static final int MAX_KINDS = 256;
    private static final int MAX_RUNS_OF_A_KIND = 64;

    /** Reports that wait for their twin, oldest first. They are kept by kind, so that a storm searches none. */
    private final Map<Kind, Deque<Run>> unpaired = new LinkedHashMap<>(16, 0.75f, true);

    private final Moment start;

    /** Counts the stretches of the log that have no gap. */
    private long stretch;

    XidPairing(Moment start) {
        this.start = start;
    }

    /** Says that the log may have missed records, so that a report may be of an Xid which the other route never gave. */
    void logHasGap() {
        stretch++;
    }

    /** Notes a report, and tells whether the other route has given it already. */
    boolean isTwin(boolean fromLog, PciAddress gpu, int code, Moment at) {
        Deque<Run> others = unpaired.get(new Kind(!fromLog, gpu, code));
        if (others != null && takeOne(others, at.micros())) {
            return true;
        }
        Deque<Run> own = unpaired.computeIfAbsent(new Kind(fromLog, gpu, code), absent -> new ArrayDeque<>());
        Run last = own.peekLast();
        // The source's history can reach further back than the log, which the kernel overwrites.
        long within = !fromLog && at.micros() < start.micros() ? NO_STRETCH : stretch;
        if (last == null || last.stretch != within || Math.abs(at.micros() - last.began) >= RUN_MICROS) {
            own.add(new Run(at.micros(), within));
        }
        own.getLast().count++;
        if (own.size() > MAX_RUNS_OF_A_KIND) {
            Run oldest = own.remove();
            own.getFirst().count += oldest.stretch == own.getFirst().stretch ? oldest.count : 0;
        }
        if (unpaired.size() > MAX_KINDS) {
            unpaired.remove(unpaired.keySet().iterator().next());
        }
        return false;
    }

    private boolean takeOne(Deque<Run> waiting, long micros) {
        for (Iterator<Run> runs = waiting.iterator(); runs.hasNext(); ) {
            Run run = runs.next();
            if (run.stretch == stretch || Math.abs(micros - run.began) <= WINDOW_MICROS) {
                if (--run.count == 0) {
                    runs.remove();
                }
                return true;
            }
        }
        return false;
    }

    private record Kind(boolean fromLog, PciAddress gpu, int code) {}

    private static final class Run {
        final long began;
        final long stretch;
        long count;

        Run(long began, long stretch) {
            this.began = began;
            this.stretch = stretch;
        }
    }
}

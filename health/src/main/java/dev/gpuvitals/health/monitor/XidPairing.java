package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;

/** Pairs the kernel log's report of an Xid with the telemetry source's, so that it counts once. One thread owns it. */
final class XidPairing {
    /** How far apart the two may date one Xid. */
    static final Duration WINDOW = Duration.ofSeconds(10);

    private static final int MAX_RUNS = 1024;

    /** Reports that wait for their twin, oldest first. */
    private final Deque<Run> unpaired = new ArrayDeque<>();

    /** Notes a report, and tells whether the other route has given it already. */
    boolean isTwin(boolean fromLog, PciAddress gpu, int code, Moment at) {
        Run own = null;
        for (Iterator<Run> runs = unpaired.iterator(); runs.hasNext(); ) {
            Run run = runs.next();
            if (run.code != code
                    || !run.gpu.equals(gpu)
                    || at.since(run.began).abs().compareTo(WINDOW) > 0) {
                continue;
            }
            if (run.fromLog != fromLog) {
                if (--run.count == 0) {
                    runs.remove();
                }
                return true;
            }
            // Runs span a second, so that the window holds for all of their reports.
            own = at.since(run.began).abs().toSeconds() == 0 ? run : own;
        }
        if (own == null) {
            own = new Run(fromLog, gpu, code, at);
            unpaired.add(own);
            if (unpaired.size() > MAX_RUNS) {
                unpaired.remove();
            }
        }
        own.count++;
        return false;
    }

    private static final class Run {
        final boolean fromLog;
        final PciAddress gpu;
        final int code;
        final Moment began;
        long count;

        Run(boolean fromLog, PciAddress gpu, int code, Moment began) {
            this.fromLog = fromLog;
            this.gpu = gpu;
            this.code = code;
            this.began = began;
        }
    }
}

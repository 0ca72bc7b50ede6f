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

/** Pairs the kernel log's report of an Xid with the telemetry source's, so that it counts once. One thread owns it. */
final class XidPairing {
    /** How far apart the two may date one Xid. */
    static final Duration WINDOW = Duration.ofSeconds(10);

    private static final long WINDOW_MICROS = TimeUnit.MICROSECONDS.convert(WINDOW);

    /** Runs span a second, so that the window holds for all of their reports. */
    private static final long RUN_MICROS = 1_000_000;

    private static final int MAX_KINDS = 256;
    private static final int MAX_RUNS_OF_A_KIND = 64;

    /** Reports that wait for their twin, oldest first. They are kept by kind, so that a storm searches none. */
    private final Map<Kind, Deque<Run>> unpaired = new LinkedHashMap<>(16, 0.75f, true);

    /** Notes a report, and tells whether the other route has given it already. */
    boolean isTwin(boolean fromLog, PciAddress gpu, int code, Moment at) {
        Deque<Run> others = unpaired.get(new Kind(!fromLog, gpu, code));
        if (others != null && takeOne(others, at.micros())) {
            return true;
        }
        Deque<Run> own = unpaired.computeIfAbsent(new Kind(fromLog, gpu, code), absent -> new ArrayDeque<>());
        if (own.isEmpty() || Math.abs(at.micros() - own.getLast().began) >= RUN_MICROS) {
            own.add(new Run(at.micros()));
        }
        own.getLast().count++;
        if (own.size() > MAX_RUNS_OF_A_KIND) {
            own.remove();
        }
        if (unpaired.size() > MAX_KINDS) {
            unpaired.remove(unpaired.keySet().iterator().next());
        }
        return false;
    }

    private static boolean takeOne(Deque<Run> waiting, long micros) {
        for (Iterator<Run> runs = waiting.iterator(); runs.hasNext(); ) {
            Run run = runs.next();
            if (Math.abs(micros - run.began) <= WINDOW_MICROS) {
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
        long count;

        Run(long began) {
            this.began = began;
        }
    }
}

package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Decides which of a plan's fields on demand are really left to wait for a request. The sampling thread owns it. */
final class DemandPolicy {
    /** A scrape waits for the answer, so where that is slow, reading all the time is the lesser cost. */
    private static final Duration SLOW = Duration.ofMillis(400);

    private static final Duration STEADY = Duration.ofMinutes(5);

    private boolean answerWasSlow;
    private boolean pollWasSlow;
    private boolean steady;
    private long steadyUntil;

    /** Notes how long after its request an answer went. One slow answer may be the machine's doing. */
    void answered(long askedNanos, long nowNanos) {
        answerWasSlow = judge(answerWasSlow, askedNanos, nowNanos);
    }

    /** A request waits behind a poll, so slow polls tell of slow answers before any scrape has to. */
    void polled(long startNanos, long nowNanos) {
        pollWasSlow = judge(pollWasSlow, startNanos, nowNanos);
    }

    private boolean judge(boolean wasSlow, long startNanos, long nowNanos) {
        boolean slow = nowNanos - startNanos > SLOW.toNanos();
        if (slow && wasSlow) {
            steady = true;
            steadyUntil = nowNanos + STEADY.toNanos();
        }
        return slow;
    }

    /** @param laneKeepsUp if not, the windows and the recorder need the fast fields from the polls */
    Set<Integer> onDemand(SamplingPlan plan, boolean laneKeepsUp, long nowNanos) {
        steady &= nowNanos - steadyUntil < 0;
        if (steady) {
            return Set.of();
        }
        if (laneKeepsUp) {
            return plan.onDemand();
        }
        Set<Integer> fields = new HashSet<>(plan.onDemand());
        plan.fastFields().forEach(fields::remove);
        return fields;
    }
}

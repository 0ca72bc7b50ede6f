package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.counters.Counter;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.telemetry.HealthFields;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Works out what to sample: what the counters file lists, and what health needs.
 *
 * @param onDemand whether fields that only the page shows may be read when it is asked for
 */
record Planner(
        Duration collectInterval,
        Duration fastInterval,
        List<Integer> fastFields,
        boolean processes,
        boolean onDemand) {
    /** The windows and the story of a recording need these every second, if the fast lane does not give them. */
    private static final Set<Integer> WINDOWED = Set.of(FieldIds.POWER_USAGE, FieldIds.SM_CLOCK, FieldIds.GPU_UTIL);

    private static final BinaryOperator<Duration> SHORTER = BinaryOperator.minBy(Comparator.naturalOrder());

    SamplingPlan planFor(CounterList counters) {
        Map<Integer, Duration> fields = HealthFields.intervals();
        boolean peerLinks = false;
        boolean policies = false;
        for (Counter counter : counters.counters()) {
            policies |= counter.quantity() instanceof Quantity.OfEngine kind && kind.isPolicy();
            if (counter.quantity() == Quantity.Derived.CLOCK_EVENTS_COUNT) {
                fields.merge(FieldIds.CLOCKS_EVENT_REASONS, collectInterval, SHORTER);
            }
            peerLinks |= counter.quantity() == Quantity.Derived.P2P_STATUS;
            // Xids come as events.
            if (counter.quantity() instanceof Quantity.Sampled sampled
                    && sampled.field().id() != FieldIds.XID_ERRORS) {
                int field = sampled.field().id();
                Duration interval = counters.intervals().getOrDefault(field, collectInterval);
                fields.merge(field, interval, SHORTER);
            }
        }
        return new SamplingPlan(
                Collections.min(fields.values()),
                fields,
                fastInterval,
                fastFields,
                processes,
                peerLinks,
                policies,
                onDemand ? onlyShown(fields.keySet(), counters) : Set.of());
    }

    private Set<Integer> onlyShown(Set<Integer> planned, CounterList counters) {
        Set<Integer> fields = new HashSet<>(planned);
        fields.removeAll(HealthFields.intervals().keySet());
        fields.removeAll(counters.intervals().keySet());
        fields.removeIf(id -> fastFields.contains(id)
                ? fastInterval.isZero() || fastInterval.compareTo(collectInterval) > 0
                : WINDOWED.contains(id));
        return fields;
    }
}

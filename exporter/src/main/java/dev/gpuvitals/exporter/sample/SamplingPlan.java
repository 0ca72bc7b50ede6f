package dev.gpuvitals.exporter.sample;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a source is to read. Fields are DCGM field ids, in DCGM's units, whatever the source.
 *
 * @param tick the time between polls; no field's interval is shorter
 * @param fields each field's interval; it is read on every entity that has such a field
 * @param fastInterval zero turns the fast lane off
 * @param processes whether to report each process's use of the GPUs
 * @param peerLinks whether to report the peer-to-peer status of each pair of GPUs
 * @param policies whether to report the engine's field policies
 * @param onDemand those of the fields that a source may read less often, if it then reads them on {@link Source#refresh}
 */
public record SamplingPlan(
        Duration tick,
        Map<Integer, Duration> fields,
        Duration fastInterval,
        List<Integer> fastFields,
        boolean processes,
        boolean peerLinks,
        boolean policies,
        Set<Integer> onDemand) {

    /** The id of a field that DCGM lacks and only NVML gives: a bit for each NVLink that is down. */
    public static final int NVLINKS_DOWN = 4000;

    /** Without field policies. */
    public SamplingPlan(
            Duration tick,
            Map<Integer, Duration> fields,
            Duration fastInterval,
            List<Integer> fastFields,
            boolean processes,
            boolean peerLinks) {
        this(tick, fields, fastInterval, fastFields, processes, peerLinks, false);
    }

    /** With no field on demand. */
    public SamplingPlan(
            Duration tick,
            Map<Integer, Duration> fields,
            Duration fastInterval,
            List<Integer> fastFields,
            boolean processes,
            boolean peerLinks,
            boolean policies) {
        this(tick, fields, fastInterval, fastFields, processes, peerLinks, policies, Set.of());
    }

    public SamplingPlan {
        onDemand = Set.copyOf(onDemand);
        fields = Map.copyOf(fields);
        fastFields = List.copyOf(fastFields);
    }

    public SamplingPlan withOnDemand(Set<Integer> others) {
        return new SamplingPlan(tick, fields, fastInterval, fastFields, processes, peerLinks, policies, others);
    }
}

package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Who writes a Node's conditions. In {@code managedFields} the API server notes which program last changed each field,
 * and every agent's write changes the heartbeat. So this needs no state of ours, and also serves an uninstall.
 *
 * @param lastByUs the types whose heartbeat gpu-vitals wrote
 * @param lastByOthers the types whose heartbeat another program wrote
 * @param othersActive for each type of which another program holds a field, when that program last wrote the Node
 */
record ConditionWriters(Set<String> lastByUs, Set<String> lastByOthers, Map<String, Instant> othersActive) {
    static final ConditionWriters NONE = new ConditionWriters(Set.of(), Set.of(), Map.of());

    /** Our user agent, which the API server takes as the manager's name. The chart's admission policy has it too. */
    static final String MANAGER = "gpu-vitals";

    /** Another agent that has been quiet this long is gone. node-problem-detector writes every 5 minutes. */
    static final Duration GONE_AFTER = Duration.ofMinutes(12);

    private static final BinaryOperator<Instant> LATER = BinaryOperator.maxBy(Comparator.naturalOrder());

    static ConditionWriters of(JsonNode node, Set<String> types) {
        ConditionWriters writers = new ConditionWriters(new HashSet<>(), new HashSet<>(), new HashMap<>());
        for (JsonNode manager : node.at("/metadata/managedFields")) {
            boolean us = manager.path("manager").asText().equals(MANAGER);
            JsonNode held = manager.at("/fieldsV1/f:status/f:conditions");
            for (String type : types) {
                JsonNode fields = held.path("k:" + Json.write(Json.object().put("type", type)));
                if (fields.has("f:lastHeartbeatTime")) {
                    (us ? writers.lastByUs : writers.lastByOthers).add(type);
                }
                if (!us && !fields.isMissingNode()) {
                    writers.othersActive.merge(type, timeOf(manager), LATER);
                }
            }
        }
        return writers;
    }

    /** Whether another agent that writes this type may still be running. */
    boolean isShared(String type, Instant now) {
        return now.isBefore(othersActive.getOrDefault(type, Instant.EPOCH).plus(GONE_AFTER));
    }

    /** The same, for an agent that remembers when others wrote. A write of ours can take all their fields. */
    ConditionWriters remembering(Map<String, Instant> earlier) {
        Map<String, Instant> active = new HashMap<>(othersActive);
        earlier.forEach((type, time) -> active.merge(type, time, LATER));
        active.keySet().removeIf(type -> !lastByUs.contains(type) && !lastByOthers.contains(type));
        return new ConditionWriters(lastByUs, lastByOthers, active);
    }

    /** For a Node whose managedFields were cleared, which the server then keeps no more: takes these types as ours. */
    ConditionWriters orAssuming(Set<String> written) {
        return lastByUs.isEmpty() && lastByOthers.isEmpty()
                ? new ConditionWriters(Set.copyOf(written), lastByOthers, othersActive)
                : this;
    }

    private static Instant timeOf(JsonNode manager) {
        try {
            return Instant.parse(manager.path("time").asText());
        } catch (DateTimeParseException timeIsOptional) {
            return Instant.EPOCH;
        }
    }
}

package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpuvitals.health.model.ConditionType;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;

/** Our conditions as they stand on a Node, or should. */
record NodeState(Map<ConditionType, Entry> conditions) {

    static String pathOf(String node) {
        return "/api/v1/nodes/" + ApiServer.escape(node);
    }

    static NodeState of(JsonNode node) {
        Map<ConditionType, Entry> conditions = new EnumMap<>(ConditionType.class);
        for (JsonNode condition : node.at("/status/conditions")) {
            for (ConditionType type : ConditionType.values()) {
                if (type.label().equals(condition.path("type").asText())) {
                    conditions.put(
                            type,
                            new Entry(
                                    condition.path("status").asText(),
                                    condition.path("reason").asText(),
                                    condition.path("message").asText(),
                                    condition.path("lastTransitionTime").asText("")));
                }
            }
        }
        return new NodeState(conditions);
    }

    /** The patch that sets these conditions and touches no other. */
    ObjectNode toPatch(Instant heartbeat) {
        ObjectNode patch = Json.object();
        ArrayNode list = patch.putObject("status").putArray("conditions");
        conditions.forEach((type, entry) -> list.addObject()
                .put("type", type.label())
                .put("status", entry.status())
                .put("reason", entry.reason())
                .put("message", entry.message())
                .put("lastTransitionTime", entry.since())
                .put("lastHeartbeatTime", Json.time(heartbeat)));
        return patch;
    }

    /** One condition. Its times stay text, since they are only compared and sent back. */
    record Entry(String status, String reason, String message, String since) {}
}

package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** The news that a finding was raised or cleared. It leaves out the evidence, which may quote other tenants' logs. */
record NodeEvent(Finding finding, boolean cleared, Instant time) {
    /** Events about objects that have no namespace live in the default one. */
    static final String PATH = "/api/v1/namespaces/default/events";

    private static final int MAX_WORKLOADS = 5;

    ObjectNode toJson(String node) {
        ObjectNode event = Json.object();
        // The same news always has the same name, so neither a retry nor a restart can repeat it.
        String identity = String.join(
                "/", node, finding.key().toString(), finding.severity().label(), Json.time(finding.since()), reason());
        event.putObject("metadata").put("name", "gpu-vitals." + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)));
        // The kubelet gives the node's name as its UID, and "kubectl describe node" looks for that.
        event.putObject("involvedObject")
                .put("apiVersion", "v1")
                .put("kind", "Node")
                .put("name", node)
                .put("uid", node);
        event.putObject("source").put("component", "gpu-vitals").put("host", node);
        return event.put("type", cleared || finding.severity() == Severity.INFO ? "Normal" : "Warning")
                .put("reason", reason())
                .put("message", Json.message(message()))
                .put("firstTimestamp", Json.time(time))
                .put("lastTimestamp", Json.time(time))
                .put("count", 1);
    }

    private String reason() {
        return finding.reason().label() + (cleared ? "Cleared" : "");
    }

    private String message() {
        if (cleared) {
            return "Cleared: " + finding.message();
        }
        StringBuilder text = new StringBuilder(sentence(finding.message()));
        List<String> workloads = finding.workloads();
        if (!workloads.isEmpty()) {
            int named = Math.min(workloads.size(), MAX_WORKLOADS);
            text.append(" Workloads: ").append(String.join(", ", workloads.subList(0, named)));
            text.append(named < workloads.size() ? " and " + (workloads.size() - named) + " more." : ".");
        }
        if (finding.causedBy() != null) {
            text.append(" Caused by ").append(finding.causedBy().label()).append('.');
        }
        return text.append(" Remedy: ").append(finding.remedy()).toString();
    }

    private static String sentence(String text) {
        return text.endsWith(".") ? text : text + ".";
    }
}

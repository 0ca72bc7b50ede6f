package dev.gpuvitals.e2e.node;

import static dev.gpuvitals.e2e.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Supplier;

/** The HTTP API of a node's agent, asked from that node. A pod's address changes, so it is looked up each time. */
record AgentApi(TestNode node, Supplier<String> address) {
    JsonNode status() {
        return get("/api/v1/status");
    }

    /** The id and reason of every warning or critical finding that there has been, through restarts and reboots. */
    List<String> incidents() {
        return get("/api/v1/incidents")
                .path("incidents")
                .valueStream()
                .map(incident -> incident.path("id").asText() + " "
                        + incident.path("reason").asText())
                .toList();
    }

    /** Waits until it reads the GPUs through DCGM, and finds nothing wrong. */
    void awaitHealthy() {
        eventually(() -> {
            JsonNode status = status();
            assertThat(List.of("/status", "/source/name", "/source/up"))
                    .as("%s", status)
                    .map(member -> status.at(member).asText())
                    .containsExactly("healthy", "dcgm", "true");
        });
    }

    private JsonNode get(String path) {
        return node.json("curl --silent --show-error --fail --max-time 20 http://" + address.get() + ":9400" + path);
    }
}

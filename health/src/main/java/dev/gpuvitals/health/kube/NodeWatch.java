package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** Follows one Node. A step is one whole watch; what it saw is readable from any thread. */
final class NodeWatch implements Stepper.Task {
    /** A watch lasts this long, or up to twice that. Its end is the only proof that the connection still lives. */
    private static final Duration LENGTH = Duration.ofMinutes(5);

    private final ApiServer server;
    private final String path;
    private final Random random = new Random();
    private final Backoff backoff = new Backoff(Duration.ofSeconds(10), random);
    private final Trouble trouble = new Trouble("watch the Node");
    private volatile Map<String, String> labels = Map.of();
    private volatile Consumer<NodeState> listener = state -> {};

    NodeWatch(ApiServer server, String node) {
        this.server = server;
        // From version 0 a watch begins with the object as the server's cache has it, so no list is needed.
        path = "/api/v1/nodes?resourceVersion=0&fieldSelector=" + ApiServer.escape("metadata.name=" + node);
    }

    Map<String, String> labels() {
        return labels;
    }

    Optional<String> problem() {
        return trouble.current();
    }

    void onChange(Consumer<NodeState> newListener) {
        listener = newListener;
    }

    @Override
    public long step() {
        try {
            server.watch(path, LENGTH.plusSeconds(random.nextLong(LENGTH.toSeconds())), this::accept);
            return Duration.ofMillis(random.nextLong(500, 1500)).toNanos();
        } catch (IOException e) {
            trouble.failed(e);
            return backoff.after(e);
        }
    }

    private void accept(JsonNode event) {
        String type = event.path("type").asText();
        if (type.equals("ADDED") || type.equals("MODIFIED")) {
            labels = Json.strings(event.at("/object/metadata/labels"));
            listener.accept(NodeState.of(event.path("object")));
            backoff.reset();
            trouble.succeeded();
        }
    }
}

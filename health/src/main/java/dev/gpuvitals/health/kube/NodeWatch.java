package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.thread.internal.Task;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one Node. A step is one whole watch; what it saw is readable from any thread. */
final class NodeWatch implements Task {
    private static final Logger LOG = LoggerFactory.getLogger(NodeWatch.class);

    /** A watch lasts this long, or up to twice that. Its end is the only proof that the connection still lives. */
    private static final Duration LENGTH = Duration.ofMinutes(5);

    private final ApiServer server;
    private final String path;
    private final Random random = new Random();
    private final Retry retry = new Retry("watch the Node", Duration.ofSeconds(10), random);
    private volatile Map<String, String> labels = Map.of();
    private volatile Map<String, String> capacity = Map.of();
    private volatile Map<String, String> allocatable = Map.of();
    private volatile RepairMarks repair = RepairMarks.NONE;
    private volatile Consumer<NodeState> listener = state -> {};
    private volatile Optional<NodeSilences> silences = Optional.empty();
    private Consumer<List<NodeSilences.Rejected>> rejectionListener = rejected -> {};

    NodeWatch(ApiServer server, String node) {
        this.server = server;
        // From version 0 a watch begins with the object as the server's cache has it, so no list is needed.
        path = "/api/v1/nodes?resourceVersion=0&fieldSelector=" + ApiServer.escape("metadata.name=" + node);
    }

    Map<String, String> labels() {
        return labels;
    }

    Map<String, String> capacity() {
        return capacity;
    }

    Map<String, String> allocatable() {
        return allocatable;
    }

    /** Empty until the Node has been read. */
    Optional<NodeSilences> silences() {
        return silences;
    }

    RepairMarks repair() {
        return repair;
    }

    Optional<String> problem() {
        return retry.problem();
    }

    void onChange(Consumer<NodeState> newListener) {
        listener = newListener;
    }

    /** The listener hears of each annotation that silences nothing, starting with those already read. */
    synchronized void onRejection(Consumer<List<NodeSilences.Rejected>> newListener) {
        rejectionListener = newListener;
        silences.map(NodeSilences::rejected).ifPresent(newListener);
    }

    @Override
    public long step() {
        try {
            server.watch(path, LENGTH.plusSeconds(random.nextLong(LENGTH.toSeconds())), this::accept);
            return Duration.ofMillis(random.nextLong(500, 1500)).toNanos();
        } catch (IOException e) {
            return retry.failed(e);
        }
    }

    private void accept(JsonNode event) {
        String type = event.path("type").asText();
        if (type.equals("ADDED") || type.equals("MODIFIED")) {
            Map<String, String> annotations = new HashMap<>(Json.strings(event.at("/object/metadata/annotations")));
            annotations.keySet().removeIf(key -> !key.startsWith(SilenceAnnotation.PREFIX));
            // The labels come first: the agent takes the silences for the sign that the Node has been read.
            labels = Json.strings(event.at("/object/metadata/labels"));
            readSilences(annotations);
            allocatable = Json.strings(event.at("/object/status/allocatable"));
            capacity = Json.strings(event.at("/object/status/capacity"));
            repair = RepairMarks.of(event.path("object"));
            listener.accept(NodeState.of(event.path("object")));
            retry.succeeded();
        } else if (type.equals("DELETED")) {
            repair = RepairMarks.NONE;
        }
    }

    private synchronized void readSilences(Map<String, String> annotations) {
        Optional<Map<String, String>> earlier = silences.map(NodeSilences::annotations);
        if (earlier.filter(annotations::equals).isPresent()) {
            return;
        }
        NodeSilences read = NodeSilences.read(annotations, earlier.orElse(annotations), Instant.now());
        List<NodeSilences.Rejected> rejected = read.newlyRejected(earlier.orElse(Map.of()));
        rejected.forEach(annotation -> LOG.warn("The Node's {}", annotation.describe()));
        silences = Optional.of(read);
        rejectionListener.accept(rejected);
    }
}

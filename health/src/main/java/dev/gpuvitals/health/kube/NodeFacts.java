package dev.gpuvitals.health.kube;

import dev.gpuvitals.health.check.ClusterFacts;
import java.util.Map;
import java.util.Optional;

/** What the API server knows about one node, kept current by a watch. */
public final class NodeFacts implements ClusterFacts, AutoCloseable {
    private final ApiServer server;
    private final String node;
    private final NodeWatch watch;
    private final PodWarnings warnings;
    private final Stepper watching;
    private final Stepper lookingUp;

    private NodeFacts(ApiServer server, String node) {
        this.server = server;
        this.node = node;
        watch = new NodeWatch(server, node);
        warnings = new PodWarnings(server);
        watching = new Stepper("kube-watch", watch);
        lookingUp = new Stepper("kube-warnings", warnings);
    }

    /** Starts watching in the background, and returns at once. */
    public static NodeFacts watch(KubeConnection connection, String node) {
        NodeFacts facts = new NodeFacts(connection.server(), node);
        facts.watching.wake();
        return facts;
    }

    @Override
    public Map<String, String> nodeLabels() {
        return watch.labels();
    }

    @Override
    public Optional<String> latestWarning(String namespace, String pod) {
        return warnings.latest(namespace, pod, lookingUp::wake);
    }

    @Override
    public void close() {
        watching.close();
        lookingUp.close();
    }

    ApiServer server() {
        return server;
    }

    String node() {
        return node;
    }

    NodeWatch nodeWatch() {
        return watch;
    }
}

package dev.gpuvitals.e2e;

import dev.gpuvitals.health.testing.KubeCluster;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.NodeCondition;
import java.nio.file.Path;
import java.util.List;

/** A new Node on the test cluster, and what an agent has published on it. */
final class ClusterNode {
    private final KubeCluster cluster = KubeCluster.shared();
    private final String name = cluster.newNode();

    String name() {
        return name;
    }

    /** The flags that make an agent publish here. */
    List<String> flags() {
        return flags(cluster.adminKubeconfig());
    }

    List<String> flags(Path kubeconfig) {
        return List.of("--node-name=" + name, "--kubeconfig=" + kubeconfig);
    }

    /** A condition's status and reason, such as {@code True GpuXidError}. */
    String verdict(String type) {
        return cluster.condition(name, type)
                .map(condition -> condition.getStatus() + " " + condition.getReason())
                .orElse("absent");
    }

    NodeCondition condition(String type) {
        return cluster.condition(name, type).orElseThrow();
    }

    /** The statuses of the GPU conditions. */
    List<String> statuses() {
        return cluster.conditions(name).stream()
                .filter(condition -> condition.getType().startsWith("Gpu"))
                .map(NodeCondition::getStatus)
                .toList();
    }

    /** Each Event, as {@code Type Reason: message}. */
    List<String> events() {
        List<Event> events = cluster.admin()
                .v1()
                .events()
                .inNamespace("default")
                .withField("involvedObject.name", name)
                .list()
                .getItems();
        return events.stream()
                .map(event -> event.getType() + " " + event.getReason() + ": " + event.getMessage())
                .toList();
    }
}

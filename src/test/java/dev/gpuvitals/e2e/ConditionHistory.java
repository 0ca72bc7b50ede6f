package dev.gpuvitals.e2e;

import dev.gpuvitals.health.testing.KubeCluster;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** Every state that a Node's conditions go through, as a remediation controller would see them. */
final class ConditionHistory implements AutoCloseable, Watcher<Node> {
    private final List<NodeCondition> seen = new CopyOnWriteArrayList<>();
    private final Watch watch;

    ConditionHistory(KubeCluster cluster, String node) {
        Node first = cluster.admin().nodes().withName(node).require();
        seen.addAll(first.getStatus().getConditions());
        // With no version, a watch needs a newer etcd than the tests have.
        watch = cluster.admin()
                .nodes()
                .withName(node)
                .watch(
                        new ListOptionsBuilder()
                                .withResourceVersion(first.getMetadata().getResourceVersion())
                                .build(),
                        this);
    }

    /** The types that were True at some time. */
    Set<String> everTrue() {
        return seen.stream()
                .filter(condition -> condition.getStatus().equals("True"))
                .map(NodeCondition::getType)
                .collect(Collectors.toSet());
    }

    /** The statuses that one type has had, in order and with repeats. */
    List<String> of(String type) {
        return seen.stream()
                .filter(condition -> condition.getType().equals(type))
                .map(NodeCondition::getStatus)
                .toList();
    }

    @Override
    public void eventReceived(Action action, Node node) {
        seen.addAll(node.getStatus().getConditions());
    }

    @Override
    public void onClose(WatcherException cause) {
        seen.add(new NodeCondition(null, null, cause.toString(), null, "True", "TheWatchBroke"));
    }

    @Override
    public void close() {
        watch.close();
    }
}

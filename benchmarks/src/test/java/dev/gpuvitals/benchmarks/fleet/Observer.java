package dev.gpuvitals.benchmarks.fleet;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Sees the writes as a remediation controller would: through a watch of all nodes. Times are monotonic nanoseconds. */
final class Observer implements Watcher<Node> {
    final Map<String, List<Long>> writes = new ConcurrentHashMap<>();
    final Map<String, Long> firstUnhealthy = new ConcurrentHashMap<>();

    @Override
    public void eventReceived(Action action, Node node) {
        if (action != Action.MODIFIED) {
            return;
        }
        long now = System.nanoTime();
        String name = node.getMetadata().getName();
        writes.computeIfAbsent(name, unused -> new CopyOnWriteArrayList<>()).add(now);
        if (node.getStatus().getConditions().stream()
                .anyMatch(
                        c -> c.getType().equals("GpuUnhealthy") && c.getStatus().equals("True"))) {
            firstUnhealthy.putIfAbsent(name, now);
        }
    }

    @Override
    public void onClose(WatcherException cause) {
        throw new IllegalStateException("The observer lost its watch", cause);
    }
}

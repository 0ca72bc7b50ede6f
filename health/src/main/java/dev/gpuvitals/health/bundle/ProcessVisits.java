package dev.gpuvitals.health.bundle;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Says when a check has moved on from a process, so that a recording can drop those that were only glanced at. A node
 * can have more of them than the heap holds. Safe for any thread.
 */
final class ProcessVisits {
    private final Map<Thread, String> current = new HashMap<>();
    private final Consumer<String> left;

    ProcessVisits(Consumer<String> left) {
        this.left = left;
    }

    synchronized void visit(String pid) {
        String before = current.put(Thread.currentThread(), pid);
        if (before != null && !current.containsValue(before)) {
            left.accept(before);
        }
    }
}

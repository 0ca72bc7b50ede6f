package dev.gpuvitals.exporter.counters;

import dev.gpuvitals.bindings.field.Field;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Fields that are read at an interval of their own.
 *
 * @param where the file and line, for messages
 * @param names tells which names belong to the group
 */
public record WatchGroup(String where, Predicate<String> names, Duration interval) {

    /** The list with the groups' intervals. A field in several groups takes the shortest. */
    public static CounterList apply(List<WatchGroup> groups, CounterList list) {
        Map<Integer, Duration> intervals = new HashMap<>();
        List<String> warnings = new ArrayList<>(list.warnings());
        for (WatchGroup group : groups) {
            boolean used = false;
            for (Counter counter : list.counters()) {
                if (counter.quantity() instanceof Quantity.Sampled sampled && group.has(counter, sampled.field())) {
                    intervals.merge(sampled.field().id(), group.interval(), (a, b) -> a.compareTo(b) < 0 ? a : b);
                    used = true;
                }
            }
            if (!used) {
                warnings.add(group.where() + ": this group matches no field of " + list.origin());
            }
        }
        return new CounterList(list.origin(), list.counters(), intervals, warnings);
    }

    private boolean has(Counter counter, Field field) {
        return names.test(counter.name())
                || names.test(field.name())
                || field.aliases().stream().anyMatch(names);
    }
}

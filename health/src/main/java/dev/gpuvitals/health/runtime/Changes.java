package dev.gpuvitals.health.runtime;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When something was seen to be replaced, such as a process or a socket. For one thread at a time. */
final class Changes {
    private static final int MAX_REMEMBERED = 10_000;

    private Optional<?> current = Optional.empty();
    private List<Instant> times = List.of();

    /** Whether this differs from the last thing seen. An absence is no change: the replacement may yet come. */
    boolean see(Optional<?> thing, Instant now) {
        boolean replaced = current.isPresent() && thing.isPresent() && !current.equals(thing);
        if (thing.isPresent()) {
            current = thing;
        }
        if (replaced && times.size() < MAX_REMEMBERED) {
            times = Stream.concat(times.stream(), Stream.of(now)).toList();
        }
        return replaced;
    }

    List<Instant> times() {
        return times;
    }

    void forget() {
        times = List.of();
    }
}

package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.GpuRoster;
import java.util.List;
import java.util.stream.Stream;

/** The one list of checks. */
public final class Checks {
    private Checks() {}

    /** The words that switch checks off. */
    public static List<String> names() {
        return Stream.concat(
                        Stream.of(KernelLogCheck.NAME),
                        polled(GpuRoster.NONE).stream()
                                .map(check -> check.spec().name()))
                .toList();
    }

    static List<Check> polled(GpuRoster roster) {
        return List.of();
    }
}

package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.GpuRoster;
import dev.gpuvitals.health.driver.DriverChecks;
import dev.gpuvitals.health.fabric.FabricChecks;
import dev.gpuvitals.health.gpu.GpuChecks;
import dev.gpuvitals.health.operator.OperatorChecks;
import dev.gpuvitals.health.runtime.RuntimeChecks;
import dev.gpuvitals.health.simulated.BriskCheck;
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
        return all(roster, RuntimeChecks.all());
    }

    /** For a simulated host. */
    static List<Check> polled(GpuRoster roster, List<Check> runtime) {
        return all(roster, runtime).stream().<Check>map(BriskCheck::new).toList();
    }

    private static List<Check> all(GpuRoster roster, List<Check> runtime) {
        return Stream.of(GpuChecks.all(roster), DriverChecks.all(), runtime, OperatorChecks.all(), FabricChecks.all())
                .flatMap(List::stream)
                .toList();
    }
}

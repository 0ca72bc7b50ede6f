package dev.gpuvitals.health.fabric;

import dev.gpuvitals.health.check.Check;
import java.util.List;

/** The checks of the NVSwitch fabric. */
public final class FabricChecks {
    private FabricChecks() {}

    public static List<Check> all() {
        return List.of(new FabricManagerCheck());
    }
}

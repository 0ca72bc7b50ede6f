package dev.gpuvitals.health.check;

import dev.gpuvitals.health.model.PciAddress;
import java.util.Set;

/**
 * The GPUs that this node is known to have, kept across restarts and reboots. Clearing {@code GpuMissing} forgets that
 * finding's GPU, or all of them if it names none. Both calls answer from memory; any thread may make them.
 */
public interface GpuRoster {
    /** For a run with no state folder. */
    GpuRoster NONE = new GpuRoster() {
        @Override
        public Set<PciAddress> recall() {
            return Set.of();
        }

        @Override
        public void remember(Set<PciAddress> gpus) {}
    };

    Set<PciAddress> recall();

    /** Replaces the set. It costs nothing when the set is the same, and {@code doctor} never saves it. */
    void remember(Set<PciAddress> gpus);
}

package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Fact;
import dev.gpuvitals.health.runtime.RuntimeSetup;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Whether systemd decides which devices this node's GPU containers may open. */
final class SystemdCgroups {
    /** The evidence that it does. It is empty under cgroupfs, and where CDI writes the GPUs into each container's spec. */
    static final Fact<Optional<String>> EXPOSURE = SystemdCgroups::read;

    /** The kubelet's cgroup has this name only under the systemd driver, in cgroup v2 and v1. */
    private static final List<String> SLICES =
            List.of("/sys/fs/cgroup/kubepods.slice", "/sys/fs/cgroup/devices/kubepods.slice");

    private SystemdCgroups() {}

    private static Optional<String> read(Observation node) throws IOException {
        Optional<RuntimeSetup> setup = node.get(RuntimeSetup.FACT);
        if (setup.filter(RuntimeSetup::cdi).isPresent()) {
            return Optional.empty();
        }
        if (setup.filter(RuntimeSetup::systemdCgroups).isPresent()) {
            return Optional.of("the container runtime is configured for systemd cgroups");
        }
        // A runtime can also take the setting from the kubelet, which its config does not show.
        for (String slice : SLICES) {
            if (node.host().exists(slice)) {
                return Optional.of(slice + " exists, so containers run under systemd cgroups");
            }
        }
        return Optional.empty();
    }
}

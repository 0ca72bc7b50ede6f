package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.runtime.config.Effective;
import dev.gpuvitals.health.runtime.config.Handler;
import dev.gpuvitals.health.runtime.config.Reading;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * How the runtime hands devices to containers, by its config files.
 *
 * @param systemdCgroups whether GPU pods get their cgroups from systemd
 * @param cdi whether CDI is on and NVIDIA's devices are described for it
 */
public record RuntimeSetup(boolean systemdCgroups, boolean cdi) {

    /** Empty with no runtime, or a config that is invalid or unclear. It parses the files, so ask sparingly. */
    public static final Observation.Fact<Optional<RuntimeSetup>> FACT = RuntimeSetup::read;

    private static Optional<RuntimeSetup> read(Observation node) throws IOException {
        Optional<ContainerRuntime> runtime = new RuntimeLocator(System::nanoTime).locate(node);
        if (runtime.isEmpty()) {
            return Optional.empty();
        }
        GpuRoutes routes = new GpuRoutes();
        Set<RuntimeSetup> possible = new HashSet<>();
        String version = node.settings().runtimeVersion().orElse("");
        for (Reading reading :
                new ConfigReader().read(node.host(), runtime.get()).under(version)) {
            if (reading instanceof Reading.Loaded loaded) {
                Effective config = loaded.effective();
                Handler handler = config.nvidiaHandlers().stream().findFirst().orElse(config.defaultHandler());
                possible.add(new RuntimeSetup(
                        handler.systemdCgroups(),
                        routes.cdi(node.host(), config).isPresent()));
            }
        }
        return possible.size() == 1 ? possible.stream().findFirst() : Optional.empty();
    }
}

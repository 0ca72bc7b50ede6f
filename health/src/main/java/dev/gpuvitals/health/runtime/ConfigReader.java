package dev.gpuvitals.health.runtime;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.ProcessOrigin;
import dev.gpuvitals.health.runtime.config.CommandLine;
import dev.gpuvitals.health.runtime.config.ContainerdConfig;
import dev.gpuvitals.health.runtime.config.CrioConfig;
import dev.gpuvitals.health.runtime.config.Dialect;
import dev.gpuvitals.health.runtime.config.DockerConfig;
import dev.gpuvitals.health.runtime.config.Reading;
import dev.gpuvitals.health.runtime.config.Sources;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a runtime's config, again only when a file behind it has changed. Safe for any thread. */
final class ConfigReader {
    private @Nullable Cached cached;

    synchronized Config read(HostRoot host, ContainerRuntime runtime) throws IOException {
        if (cached == null
                || cached.flavor() != runtime.flavor()
                || !cached.flags().equals(runtime.flags())
                || cached.sources().changed()) {
            Sources sources = new Sources(host);
            cached = new Cached(runtime.flavor(), runtime.flags(), sources, parse(host, sources, runtime));
        }
        return cached.config();
    }

    private static Config parse(HostRoot host, Sources sources, ContainerRuntime runtime) throws IOException {
        String workingFolder = runtime.daemon()
                .flatMap(daemon -> ProcessOrigin.link(host, daemon.pid(), "cwd"))
                .orElse("/");
        String root = runtime.namedConfig()
                .map(path -> path.startsWith("/") ? path : workingFolder + "/" + path)
                .orElse(runtime.flavor().config);
        Map<Dialect, Reading> readings = new EnumMap<>(Dialect.class);
        if (runtime.flavor().isContainerd()) {
            ContainerdConfig config =
                    new ContainerdConfig(sources, root, runtime.namedConfig().isPresent(), workingFolder);
            for (Dialect dialect : Dialect.values()) {
                readings.put(dialect, config.read(dialect));
            }
        } else {
            Reading reading = runtime.flavor() == Flavor.CRIO
                    ? CrioConfig.read(sources, root, runtime.flags())
                    : DockerConfig.read(sources, root, runtime.flags());
            Stream.of(Dialect.values()).forEach(dialect -> readings.put(dialect, reading));
        }
        return new Config(root, readings, sources.lastChange());
    }

    /** What each containerd release would make of the files. For other runtimes all readings are the same. */
    record Config(String root, Map<Dialect, Reading> readings, Optional<Sources.Change> lastChange) {
        /** The distinct readings that a version, which may be partial or empty, leaves possible. */
        List<Reading> under(String version) {
            return Dialect.of(version).stream()
                    .map(dialect -> requireNonNull(readings.get(dialect)))
                    .distinct()
                    .toList();
        }
    }

    private record Cached(Flavor flavor, CommandLine flags, Sources sources, Config config) {}
}

package dev.gpuvitals.exporter.source;

import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.health.host.HostRoot;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a worker attaches to.
 *
 * @param kind AUTO, DCGM or NVML
 * @param engine an nv-hostengine; without one, DCGM is embedded
 */
public record SourceSettings(SourceKind kind, Optional<EngineAddress> engine, HostRoot host, DcgmLogLevel logLevel) {

    /** A worker's last argument after a run of crashes: {@code auto} then prefers NVML to embedded DCGM. */
    public static final String AVOID_DCGM = "--avoid-dcgm";

    public SourceSettings {
        if (kind == SourceKind.DEMO || kind == SourceKind.NONE) {
            throw new IllegalArgumentException("the source " + kind.label() + " has no worker");
        }
    }

    /** The worker's command-line arguments. */
    List<String> toArguments() {
        return List.of(
                kind.name(),
                host.root().toString(),
                logLevel.name(),
                engine.map(EngineAddress::toString).orElse(""));
    }

    public static SourceSettings fromArguments(List<String> arguments) {
        return new SourceSettings(
                SourceKind.valueOf(arguments.get(0)),
                Optional.of(arguments.get(3)).filter(text -> !text.isEmpty()).map(EngineAddress::parse),
                new HostRoot(Path.of(arguments.get(1))),
                DcgmLogLevel.valueOf(arguments.get(2)));
    }
}

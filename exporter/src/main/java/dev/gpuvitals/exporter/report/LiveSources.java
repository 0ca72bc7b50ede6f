package dev.gpuvitals.exporter.report;

import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.source.SourceSettings;
import dev.gpuvitals.exporter.source.SupervisedSource;
import dev.gpuvitals.exporter.telemetry.LiveTelemetry;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The flags by which a live {@code doctor} reaches the driver, and the connection itself. */
final class LiveSources {
    /** An embedded DCGM takes a second or two to start, and several on a busy node. */
    private static final Duration FIRST_SAMPLES = Duration.ofSeconds(15);

    @Option(
            names = "--source",
            paramLabel = "KIND",
            description = "auto (DCGM, else NVML), dcgm, nvml or none (default: auto).")
    private SourceKind kind = SourceKind.AUTO;

    @Option(
            names = {"-r", "--remote-hostengine-info"},
            paramLabel = "ADDRESS",
            description = "An nv-hostengine to ask (default: embed DCGM).")
    private String engine = "";

    /** Starts sampling; empty with {@code --source none}. */
    Optional<LiveTelemetry> start(HostRoot host) {
        return switch (kind) {
            case NONE -> Optional.empty();
            case DEMO ->
                throw new UsageException("--source demo is for serve; doctor looks at a real node or a copy of one");
            case AUTO, DCGM, NVML ->
                Optional.of(LiveTelemetry.start(
                        new SupervisedSource(new SourceSettings(kind, engine(), host, DcgmLogLevel.NONE))));
        };
    }

    static Telemetry firstSamples(LiveTelemetry live) {
        try {
            return live.awaitSettled(FIRST_SAMPLES);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return new Telemetry(Telemetry.State.BLIND, "interrupted", Duration.ZERO, List.of());
        }
    }

    private Optional<EngineAddress> engine() {
        try {
            return engine.isBlank() ? Optional.empty() : Optional.of(EngineAddress.parse(engine));
        } catch (IllegalArgumentException malformed) {
            throw new UsageException("--remote-hostengine-info: " + malformed.getMessage(), malformed);
        }
    }
}

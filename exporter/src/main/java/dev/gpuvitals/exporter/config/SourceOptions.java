package dev.gpuvitals.exporter.config;

import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.counters.CounterNames;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.input.Durations;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.source.SourceSettings;
import dev.gpuvitals.health.host.HostRoot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Where samples come from, and how often. */
public final class SourceOptions {
    /** Below this, DCGM alone costs a large part of a core. */
    static final Duration SHORTEST_INTERVAL = Duration.ofMillis(100);

    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);

    private static final Duration SHORTEST_FAST_INTERVAL = Duration.ofMillis(10);
    private static final int MAX_FAST_FIELDS = 16;

    @Option(
            names = "--source",
            paramLabel = "KIND",
            description = "auto (DCGM, else NVML), dcgm, nvml, demo or none. Default: auto.")
    private SourceKind kind = SourceKind.AUTO;

    @Option(
            names = {"-r", "--remote-hostengine-info"},
            paramLabel = "ADDRESS",
            converter = Converters.Engine.class,
            description = "An nv-hostengine: HOST:PORT, or a tcp://, unix:// or vsock:// address. Default: embed DCGM.")
    private String engine = "";

    @Option(
            names = {"-c", "--collect-interval"},
            paramLabel = "TIME",
            converter = Durations.Millis.class,
            description =
                    "Time between readings: milliseconds, or with a unit; at least 100ms. Default: 1s, and fields that only the page shows are read when it is asked for.")
    private Duration collectInterval = DEFAULT_INTERVAL;

    @Option(
            names = "--fast-interval",
            paramLabel = "TIME",
            converter = Durations.Millis.class,
            description = "Time between readings of the fast lane; at least 10ms, or 0 for none. Default: 100ms.")
    private Duration fastInterval = Duration.ofMillis(100);

    @Option(
            names = "--fast-fields",
            paramLabel = "FIELD",
            split = ",",
            converter = FastField.class,
            description = "Up to 16 fields for the fast lane, by DCGM name."
                    + " Default: power, SM clock, utilisation and clock-event reasons.")
    private @Nullable List<Integer> fastFields;

    @Option(names = "--enable-dcgm-log", description = "Show the log of embedded DCGM.")
    private boolean dcgmLog;

    @Option(
            names = "--dcgm-log-level",
            paramLabel = "LEVEL",
            description = "With --enable-dcgm-log: NONE, FATAL, ERROR, WARN, INFO, DEBUG or VERB. Default: NONE.")
    private DcgmLogLevel dcgmLogLevel = DcgmLogLevel.NONE;

    SourceOptions() {}

    public SourceKind kind() {
        return kind;
    }

    public Optional<EngineAddress> remoteHostEngine() {
        return engine.isEmpty() ? Optional.empty() : Optional.of(EngineAddress.parse(engine));
    }

    /** The host of the engine that is read, unless its address is a local one. */
    public Optional<String> engineHost() {
        return remoteHostEngine()
                .filter(unused -> kind == SourceKind.AUTO || kind == SourceKind.DCGM)
                .flatMap(EngineAddress::host)
                .filter(name -> !name.toLowerCase(Locale.ROOT).matches("localhost|127(\\.\\d+){3}|\\[?::1]?"));
    }

    SourceSettings settings(HostRoot host, boolean nodeNamed) {
        // The series then bear the engine's host name, which this host's NVML must not stand in for.
        SourceKind allowed = !nodeNamed && engineHost().isPresent() ? SourceKind.DCGM : kind;
        return new SourceSettings(allowed, remoteHostEngine(), host, dcgmLog ? dcgmLogLevel : DcgmLogLevel.NONE);
    }

    /** Whether the agent may choose when to read a field, as long as no reading that it serves is older than the default interval. */
    @SuppressWarnings("ReferenceEquality") // An interval that was given is kept to, even if it equals the default.
    public boolean readsOnDemand() {
        return collectInterval == DEFAULT_INTERVAL && remoteHostEngine().isEmpty();
    }

    public Duration collectInterval() {
        return collectInterval.compareTo(SHORTEST_INTERVAL) < 0 ? SHORTEST_INTERVAL : collectInterval;
    }

    /** Zero if the fast lane is off. */
    public Duration fastInterval() {
        return !fastInterval.isZero() && fastInterval.compareTo(SHORTEST_FAST_INTERVAL) < 0
                ? SHORTEST_FAST_INTERVAL
                : fastInterval;
    }

    /** Field ids, each once. */
    public List<Integer> fastFields() {
        if (fastFields == null) {
            return List.of(FieldIds.POWER_USAGE, FieldIds.SM_CLOCK, FieldIds.GPU_UTIL, FieldIds.CLOCKS_EVENT_REASONS);
        }
        List<Integer> ids = fastFields.stream().distinct().toList();
        if (ids.size() > MAX_FAST_FIELDS) {
            throw new UsageException("--fast-fields: more than the limit of " + MAX_FAST_FIELDS + " fields");
        }
        return ids;
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (!collectInterval().equals(collectInterval)) {
            warnings.add("--collect-interval " + Durations.format(collectInterval)
                    + " is raised to 100ms; a bare number is milliseconds, so write 3s for three seconds");
        }
        if (!fastInterval().equals(fastInterval)) {
            warnings.add("--fast-interval " + Durations.format(fastInterval) + " is raised to 10ms");
        }
        if (!engine.isEmpty() && kind != SourceKind.AUTO && kind != SourceKind.DCGM) {
            warnings.add("--remote-hostengine-info has no effect with --source " + kind.label());
        }
        return warnings;
    }

    static final class FastField implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            String name = text.strip();
            Quantity quantity = CounterNames.resolve(name)
                    .orElseThrow(() -> new TypeConversionException("unknown field " + PlainText.quote(name)
                            + "; the nearest is " + CounterNames.nearest(name)));
            if (quantity instanceof Quantity.Sampled sampled && sampled.field().isNumeric()) {
                return sampled.field().id();
            }
            throw new TypeConversionException(name + " is not a number that a GPU reports");
        }
    }
}

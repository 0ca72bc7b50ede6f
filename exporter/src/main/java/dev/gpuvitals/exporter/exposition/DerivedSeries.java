package dev.gpuvitals.exporter.exposition;

import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.text.SeriesSink;
import dev.gpuvitals.exporter.window.ClockEvent;
import dev.gpuvitals.exporter.window.Windows;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.health.kernel.XidCatalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The series that are worked out rather than sampled: the last Xid, and {@code DCGM_EXP_*}. */
public final class DerivedSeries {
    private static final List<String> WATCHES =
            List.of("PCIE", "NVLINK", "PMU", "MCU", "MEM", "SM", "INFOROM", "THERMAL", "POWER", "DRIVER", "ALL");
    private static final List<String> PEER_STATES = List.of(
            "OK",
            "ChipsetNotSupported",
            "GPUNotSupported",
            "TopologyNotSupported",
            "DisabledByRegKey",
            "NotSupported",
            "Unknown");

    private final XidTally xids;
    private final Windows windows;
    private final Labels xidWindow;
    private final Labels clockEventWindow;
    private final boolean errorClasses;

    // The last Xids' series, and what they were made from. The lock of the DcgmSeries guards them.
    private final List<LastXid> lastXids = new ArrayList<>();
    private List<Row> lastXidsRows = List.of();
    private long lastXidsVersion;

    public DerivedSeries(XidTally xids, Duration xidWindow, Windows windows, Duration clockEventWindow) {
        this(xids, xidWindow, windows, clockEventWindow, false);
    }

    /** With error classes, a GPU's health series also have the severity and category of their code. */
    public DerivedSeries(
            XidTally xids, Duration xidWindow, Windows windows, Duration clockEventWindow, boolean errorClasses) {
        this.errorClasses = errorClasses;
        this.xids = xids;
        this.windows = windows;
        this.xidWindow = windowLabel(xidWindow);
        this.clockEventWindow = windowLabel(clockEventWindow);
    }

    void writeLastXid(Family family, Rows rows, SeriesSink sink) {
        long version = xids.version();
        if (version != lastXidsVersion || rows.selected() != lastXidsRows) {
            lastXidsVersion = version;
            lastXidsRows = rows.selected();
            lastXids.clear();
            for (Row row : lastXidsRows) {
                row.device()
                        .flatMap(Entity.Gpu::pci)
                        .ifPresent(pci ->
                                xids.last(pci).ifPresent(code -> lastXids.add(new LastXid(row.labels(), code))));
            }
        }
        for (LastXid last : lastXids) {
            sink.whole(family, last.row, last.error, last.code);
        }
    }

    void write(Quantity.Derived kind, Family family, Rows rows, SeriesSink sink, Readings readings) {
        long now = readings.nanos();
        Function<Entity.Gpu, Map<Labels, Long>> values = switch (kind) {
            // Xids are counted by address, so a GPU without one has no count, rather than 0.
            case XID_ERRORS_COUNT ->
                gpu -> gpu.pci().isEmpty()
                        ? Map.of()
                        : orZero(xidCounts(gpu, now, xidWindow, XidTally.Count::inWindow), xidWindow);
            case XID_ERRORS_TOTAL -> gpu -> xidCounts(gpu, now, Labels.NONE, XidTally.Count::total);
            case CLOCK_EVENTS_COUNT ->
                gpu -> readings.isUp(gpu)
                        ? orZero(byEvent(windows.clockEventSamples(gpu, now), clockEventWindow), clockEventWindow)
                        : Map.of();
            case CLOCK_EVENTS_TOTAL -> gpu -> byEvent(windows.clockEventOnsets(gpu), Labels.NONE);
            case GPU_HEALTH_STATUS -> gpu -> watches(gpu, readings);
            case P2P_STATUS -> gpu -> peers(gpu, readings);
        };
        boolean ofWholeGpus = kind == Quantity.Derived.GPU_HEALTH_STATUS || kind == Quantity.Derived.P2P_STATUS;
        write(family, ofWholeGpus ? rows.everyGpu() : rows.selected(), sink, values);
    }

    private static void write(
            Family family, List<Row> rows, SeriesSink sink, Function<Entity.Gpu, Map<Labels, Long>> values) {
        for (Row row : rows) {
            row.device()
                    .map(values)
                    .orElse(Map.of())
                    .forEach((extra, value) -> sink.whole(family, row.labels(), extra, value));
        }
    }

    private Map<Labels, Long> xidCounts(Entity.Gpu gpu, long now, Labels base, ToLongFunction<XidTally.Count> amount) {
        Map<Labels, Long> values = new LinkedHashMap<>();
        for (XidTally.Count count : gpu.pci().map(pci -> xids.counts(pci, now)).orElse(List.of())) {
            if (amount.applyAsLong(count) > 0) {
                values.put(base.and("xid", Integer.toString(count.code())), amount.applyAsLong(count));
            }
        }
        return values;
    }

    private static Map<Labels, Long> byEvent(Map<ClockEvent, Long> counts, Labels base) {
        Map<Labels, Long> values = new LinkedHashMap<>();
        counts.forEach((event, count) ->
                values.put(Labels.of("clock_event", event.label()).and(base.pairs()), count));
        return values;
    }

    /** DCGM calls a lost GPU healthy, so only a GPU that answers has these series. */
    private Map<Labels, Long> watches(Entity.Gpu gpu, Readings readings) {
        Map<Labels, Long> values = new LinkedHashMap<>();
        readings.view().watches().filter(unused -> readings.isUp(gpu)).ifPresent(complaints -> {
            for (String system : WATCHES) {
                WatchSeries series = WatchSeries.of(
                        system,
                        complaints.stream()
                                .filter(watch -> watch.gpu() == gpu.id()
                                        && watch.system().equals(system)),
                        errorClasses);
                values.put(series.labels(), series.level());
            }
        });
        return values;
    }

    private static Map<Labels, Long> peers(Entity.Gpu gpu, Readings readings) {
        Map<Labels, Long> values = new LinkedHashMap<>();
        for (SourceEvent.PeerLink link :
                readings.isUp(gpu) ? readings.view().peerLinks() : List.<SourceEvent.PeerLink>of()) {
            if (link.gpu() == gpu.id() && link.status() >= 0 && link.status() < PEER_STATES.size()) {
                Labels labels = Labels.of("link_status", PEER_STATES.get(link.status()));
                values.put(labels.and("peer_gpu", Integer.toString(link.peer())), (long) link.status());
            }
        }
        return values;
    }

    private static Map<Labels, Long> orZero(Map<Labels, Long> values, Labels window) {
        return values.isEmpty() ? Map.of(window, 0L) : values;
    }

    private static Labels windowLabel(Duration window) {
        return Labels.of("window_size_in_ms", Long.toString(window.toMillis()));
    }

    private record LastXid(Labels row, Labels error, int code) {
        LastXid(Labels row, int code) {
            this(row, Labels.of("err_code", Integer.toString(code)).and("err_msg", XidCatalog.description(code)), code);
        }
    }
}

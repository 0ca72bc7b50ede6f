package dev.gpuvitals.exporter.window;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.ring.BatchConsumer;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.text.SeriesSink;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** The windows of every GPU, which outlive a restart of the source. The ring's thread writes, and any thread reads. */
public final class Windows implements BatchConsumer {
    private static final byte NO_TRACK = -1;
    private static final Family THROTTLED = new Family(
            "gpuvitals_throttled_seconds_total", Family.Type.COUNTER, "Time that the GPU's clocks were held down.");
    private static final List<Labels> REASON_LABELS = ClockEvent.ALL.stream()
            .map(event -> Labels.of("reason", event.label()))
            .toList();

    private final List<Track> tracks;
    private final byte[] regularTrackOfField;
    private final byte[] fastTrackOfField;
    private final Duration window;
    private final Duration clockEventWindow;
    private final Duration clockEventInterval;
    private final Map<Entity.Gpu, GpuWindows> gpus = new LinkedHashMap<>();
    private Inventory inventory = Inventory.EMPTY;
    private @Nullable GpuWindows[] ofEntity = {};

    /** Counts the clock events of every regular sample. */
    public Windows(List<Integer> fastFields, Duration window, Duration clockEventWindow) {
        this(fastFields, window, clockEventWindow, Duration.ZERO);
    }

    /** Counts the clock events of one regular sample in each interval. */
    public Windows(List<Integer> fastFields, Duration window, Duration clockEventWindow, Duration clockEventInterval) {
        this.clockEventInterval = clockEventInterval;
        this.tracks = Track.all(fastFields);
        this.regularTrackOfField = index(tracks.stream().map(Track::field).toList());
        this.fastTrackOfField = index(tracks.stream().map(Track::fastField).toList());
        this.window = window;
        this.clockEventWindow = clockEventWindow;
    }

    @Override
    public synchronized void accept(Inventory of, SampleBatch batch, long nanos) {
        if (of != inventory) {
            adopt(of, nanos);
        }
        boolean fast = batch.isFast();
        byte[] trackOfField = fast ? fastTrackOfField : regularTrackOfField;
        for (int i = 0; i < batch.size(); i++) {
            GpuWindows gpu = ofEntity[batch.entity(i)];
            int field = batch.field(i);
            if (gpu == null || !batch.hasValue(i)) {
                continue;
            }
            if (field == FieldIds.CLOCKS_EVENT_REASONS) {
                gpu.addClockEvents(batch.bits(i), fast, nanos);
            } else if (field < trackOfField.length && trackOfField[field] != NO_TRACK) {
                gpu.add(trackOfField[field], batch.number(i), fast, nanos);
            }
        }
    }

    public Duration window() {
        return window;
    }

    public synchronized void write(SeriesSink sink, long nanos) {
        for (GpuWindows gpu : gpus.values()) {
            for (SlidingStats stats : gpu.stats) {
                stats.advanceTo(nanos);
            }
        }
        writeStat(sink, Track.Families::min, SlidingStats::min);
        writeStat(sink, Track.Families::max, SlidingStats::max);
        writeStat(sink, Track.Families::mean, SlidingStats::mean);
        gpus.values().forEach(gpu -> gpu.histogram.write(sink, gpu.labels));
        for (GpuWindows gpu : gpus.values()) {
            for (ClockEvent event : ClockEvent.ALL) {
                if (event.isThrottle() && gpu.clockEvents.hasSamples()) {
                    sink.decimal(THROTTLED, gpu.labels, REASON_LABELS.get(event.bit()), gpu.clockEvents.seconds(event));
                }
            }
        }
    }

    /** For each quantity, the highest value in each sixtieth of the window, oldest first and in DCGM's unit. */
    public synchronized Map<String, double[]> peaks(Entity.Gpu gpu, long nanos) {
        Map<String, double[]> peaks = new LinkedHashMap<>();
        GpuWindows windows = gpus.get(gpu);
        for (int track = 0; windows != null && track < tracks.size(); track++) {
            windows.stats[track].advanceTo(nanos);
            peaks.put(tracks.get(track).name(), windows.stats[track].peaks());
        }
        return peaks;
    }

    /** For each reason that has any, the regular samples in the clock-event window that showed it. */
    public Map<ClockEvent, Long> clockEventSamples(Entity.Gpu gpu, long nanos) {
        return clockEvents(gpu, (tally, event) -> tally.samplesInWindow(event, nanos));
    }

    /** For each reason that has any, how often it has come on. */
    public Map<ClockEvent, Long> clockEventOnsets(Entity.Gpu gpu) {
        return clockEvents(gpu, ClockEventTally::onsets);
    }

    private synchronized Map<ClockEvent, Long> clockEvents(
            Entity.Gpu gpu, ToLongBiFunction<ClockEventTally, ClockEvent> count) {
        Map<ClockEvent, Long> counts = new LinkedHashMap<>();
        GpuWindows windows = gpus.get(gpu);
        if (windows != null) {
            ClockEvent.ALL.forEach(event -> counts.put(event, count.applyAsLong(windows.clockEvents, event)));
            counts.values().removeIf(value -> value == 0);
        }
        return counts;
    }

    /** One statistic at a time, since the tracks of other fields share their families. */
    private void writeStat(
            SeriesSink sink, Function<Track.Families, Family> family, ToDoubleFunction<SlidingStats> stat) {
        for (int index = 0; index < tracks.size(); index++) {
            Track track = tracks.get(index);
            for (GpuWindows gpu : gpus.values()) {
                double value = stat.applyAsDouble(gpu.stats[index]);
                if (Double.isFinite(value)) {
                    sink.decimal(family.apply(track.families()), gpu.labels, track.labels(), value * track.scale());
                }
            }
        }
    }

    private void adopt(Inventory next, long nanos) {
        inventory = next;
        ofEntity = new GpuWindows[next.size()];
        List<Entity.Gpu> found = next.gpus();
        // A GPU that came back under another number or name must not be listed twice.
        gpus.keySet().removeIf(old -> !found.contains(old) && found.stream().anyMatch(old::isSameDevice));
        for (Entity.Gpu gpu : found) {
            ofEntity[next.entities().indexOf(gpu)] = gpus.computeIfAbsent(
                    gpu,
                    unused -> new GpuWindows(
                            gpu,
                            tracks.size(),
                            window,
                            new ClockEventTally(clockEventWindow, clockEventInterval),
                            nanos));
        }
    }

    private static byte[] index(List<Integer> fields) {
        byte[] index =
                new byte[fields.stream().mapToInt(field -> field + 1).max().orElse(0)];
        Arrays.fill(index, NO_TRACK);
        for (int track = 0; track < fields.size(); track++) {
            index[fields.get(track)] = (byte) track;
        }
        return index;
    }
}

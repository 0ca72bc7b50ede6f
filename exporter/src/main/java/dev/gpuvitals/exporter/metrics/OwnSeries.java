package dev.gpuvitals.exporter.metrics;

import dev.gpuvitals.exporter.cli.Version;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.state.AgentState;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.telemetry.SourceView;
import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.text.SeriesSink;
import dev.gpuvitals.exporter.text.TextEncoder;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.exporter.workload.WorkloadMap;
import dev.gpuvitals.health.ledger.internal.GpuEvent;
import dev.gpuvitals.health.ledger.internal.GpuLedger;
import dev.gpuvitals.health.ledger.internal.GpuRecord;
import dev.gpuvitals.health.thread.internal.LoopHealth;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@code gpuvitals_*} series, in groups that change at different rates and are rendered apart. Any thread. */
public final class OwnSeries {
    /** The input of a group that is always collected. */
    private static final Object EVERY_TIME = new Object();

    private final Supplier<Optional<Instant>> lastRound;
    private final LongSupplier droppedLogLines;
    private final List<Group> groups;
    private List<Entity.Gpu> known = List.of();
    private GpuTags gpus = new GpuTags(List.of());
    private RailPoints rails = new RailPoints(gpus);
    private final Map<String, Tags> loopTags = new HashMap<>();
    private Point agent = Metric.AGENT.at(Tags.empty(), 1);
    private @Nullable String node;

    public OwnSeries(XidTally xids) {
        this(xids, Optional::empty, () -> 0);
    }

    /** Also serves when the health monitor last completed a round, and how many log lines were dropped. */
    public OwnSeries(XidTally xids, Supplier<Optional<Instant>> lastRound, LongSupplier droppedLogLines) {
        this(xids, lastRound, droppedLogLines, () -> GpuLedger.EMPTY);
    }

    /** Also serves each GPU's recent faults. */
    public OwnSeries(
            XidTally xids,
            Supplier<Optional<Instant>> lastRound,
            LongSupplier droppedLogLines,
            Supplier<GpuLedger> ledger) {
        this.lastRound = lastRound;
        this.droppedLogLines = droppedLogLines;
        groups = List.of(
                new Group(
                        state -> List.of(state.report(), namesWorkloads(state)),
                        state -> ReportPoints.of(state.report(), gpus, namesWorkloads(state))),
                new Group(
                        state -> List.of(state.readings().view().identities(), rails.version()),
                        state -> InventoryPoints.of(state.readings().view(), state.rails(), gpus)),
                new Group(
                        state -> xids.version(),
                        state -> Points.ofXids(xids, gpus, state.readings().nanos())),
                new Group(
                        state -> List.of(ledger.get(), minuteIfAnyFault(ledger.get())),
                        state -> recentFaults(ledger.get())),
                new Group(AgentState::workloads, state -> Points.ofHolders(state.workloads(), known, gpus)),
                new Group(AgentState::usage, state -> Points.ofUsage(state.usage(), gpus)),
                new Group(state -> EVERY_TIME, state -> rails.points()),
                new Group(
                        state ->
                                List.of(state.repair().allowed(), state.repair().totals()),
                        state -> ActionPoints.of(state.repair())),
                new Group(state -> EVERY_TIME, this::liveness),
                new Group(state -> EVERY_TIME, this::progress));
    }

    public synchronized void write(TextEncoder page, AgentState state) {
        refresh(state);
        for (Group group : groups) {
            group.text.write(page, group.points);
        }
    }

    /** For OTLP, which makes the conditions' series itself. */
    public synchronized void export(SeriesSink sink, AgentState state) {
        refresh(state);
        groups.stream()
                .flatMap(group -> group.points.stream())
                .filter(point -> point.metric() != Metric.CONDITION)
                .collect(Collectors.groupingBy(Point::metric, LinkedHashMap::new, Collectors.toList()))
                .forEach((metric, points) -> {
                    Family.Type type = metric.isCounter() ? Family.Type.COUNTER : Family.Type.GAUGE;
                    Family family = new Family(metric.seriesName, type, metric.help);
                    points.forEach(point -> sink.decimal(family, labelsOf(point.tags()), Labels.NONE, point.value()));
                });
    }

    private void refresh(AgentState state) {
        boolean relabel = !known.equals(state.readings().view().known());
        if (relabel) {
            known = state.readings().view().known();
            gpus = new GpuTags(known);
            rails = new RailPoints(gpus);
        }
        rails.update(state.rails());
        for (Group group : groups) {
            group.refresh(state, relabel);
        }
    }

    /** Anyone may read the page, so it has tenants' names only where a site has asked for the mapping. */
    private static boolean namesWorkloads(AgentState state) {
        return state.workloadStatus().refreshed().isPresent()
                || !state.workloads().equals(WorkloadMap.EMPTY);
    }

    /** Faults age out with no change to the ledger. */
    private static long minuteIfAnyFault(GpuLedger ledger) {
        for (GpuRecord gpu : ledger.gpus()) {
            for (GpuEvent event : gpu.events()) {
                if (event.counts()) {
                    return TimeUnit.MILLISECONDS.toMinutes(System.currentTimeMillis());
                }
            }
        }
        return 0;
    }

    private List<Point> recentFaults(GpuLedger ledger) {
        return ledger.gpus().stream()
                .map(GpuRecord::slot)
                .distinct()
                .flatMap(slot -> ledger.at(slot).stream())
                .map(gpu -> Metric.GPU_RECENT_FAULTS.at(
                        gpus.at(gpu.slot()), (double) ledger.rule().recentFaults(gpu, Instant.now())))
                .toList();
    }

    private List<Point> liveness(AgentState state) {
        Readings readings = state.readings();
        SourceView view = readings.view();
        List<Point> points = new ArrayList<>();
        if (!state.node().equals(node)) {
            node = state.node();
            agent = Metric.AGENT.at(Tags.of("node", Labels.printable(node), "version", Version.number()), 1);
        }
        points.add(agent);
        boolean sourceUp = false;
        for (Entity.Gpu gpu : known) {
            boolean up = readings.isUp(gpu);
            sourceUp |= up;
            points.add(Metric.GPU_UP.at(gpus.of(gpu), up));
        }
        points.add(
                Metric.SOURCE_UP.at(Tags.of("source", view.attachment().source().label()), sourceUp));
        points.add(Metric.DRIVER_RELEASED.at(Tags.empty(), view.isReleased()));
        points.add(
                Metric.FAST_LANE_INTERVAL.at(Tags.empty(), view.fastInterval().toNanos() / 1e9));
        points.add(Metric.COUNTERS_RELOAD_FAILED.at(
                Tags.empty(), state.reloadError().isPresent()));
        points.add(Metric.RULES_RELOAD_FAILED.at(
                Tags.empty(), state.rules().reloadError().isPresent()));
        for (LoopHealth loop : state.loops()) {
            Tags tags = loopTags.computeIfAbsent(loop.name(), name -> Tags.of("loop", Labels.printable(name)));
            points.add(Metric.LOOP_UP.at(tags, loop.state() == LoopHealth.State.RUNNING));
            points.add(Metric.LOOP_FAILURES.at(tags, (double) loop.failures()));
        }
        points.add(Metric.SAMPLES_DROPPED.at(Tags.empty(), (double) state.samplesDropped()));
        points.add(Metric.LOG_LINES_DROPPED.at(Tags.empty(), (double) droppedLogLines.getAsLong()));
        state.publishing()
                .ifPresent(status -> points.add(Metric.PUBLISH_FAILED.at(Tags.empty(), !status.publishing())));
        return points;
    }

    private List<Point> progress(AgentState state) {
        List<Point> points = new ArrayList<>();
        points.add(Metric.SAMPLES.at(Tags.empty(), (double) state.samples()));
        lastRound.get().ifPresent(at -> points.add(Metric.LAST_ROUND.at(Tags.empty(), (double) at.getEpochSecond())));
        state.workloadStatus().refreshed().ifPresent(at -> {
            points.add(Metric.WORKLOAD_REFRESHED.at(Tags.empty(), (double) at.getEpochSecond()));
            points.add(Metric.WORKLOAD_UNMATCHED.at(
                    Tags.empty(), state.workloadStatus().unmatched().size()));
        });
        return points;
    }

    private static Labels labelsOf(Tags tags) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (Tag tag : tags) {
            if (!tag.getValue().isEmpty()) {
                pairs.put(tag.getKey(), tag.getValue());
            }
        }
        return new Labels(pairs);
    }

    /** Points that are collected again only when what they are made from has changed. */
    private static final class Group {
        private final Function<AgentState, ?> input;
        private final Function<AgentState, List<Point>> collect;
        private final MeterText text = new MeterText();
        private Object lastInput = this;
        private List<Point> points = List.of();

        Group(Function<AgentState, ?> input, Function<AgentState, List<Point>> collect) {
            this.input = input;
            this.collect = collect;
        }

        void refresh(AgentState state, boolean force) {
            Object now = input.apply(state);
            if (force || now == EVERY_TIME || !Objects.equals(now, lastInput)) {
                points = collect.apply(state);
            }
            lastInput = now; // Even if equal, since the same instances compare at no cost.
        }
    }
}

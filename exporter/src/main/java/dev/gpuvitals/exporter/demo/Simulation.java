package dev.gpuvitals.exporter.demo;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reports simulated GPUs to a sink as a plan says. It has no thread or clock, and takes one caller at a time. */
final class Simulation {
    static final int FIRST_PID = 41_000;
    private static final long PROCESSES_MILLIS = 2000;

    private final SimulatedGpu[] gpus;
    private final boolean[] reportedLost;
    private final SampleSink sink;
    private final SampleWriter regular;
    private final SampleWriter fast;

    private SamplingPlan plan;
    private boolean discovered;
    private boolean planAnnounced;
    private int[] fields = {};
    private long[] intervals = {};
    private long[] due = {};
    private int[] fastFields = {};
    private long nextTick;
    private long nextFast;
    private long nextProcesses;

    Simulation(List<SimulatedGpu> gpus, SamplingPlan plan, SampleSink sink) {
        this.gpus = gpus.toArray(SimulatedGpu[]::new);
        this.reportedLost = new boolean[gpus.size()];
        this.plan = plan;
        this.sink = sink;
        this.regular = new SampleWriter(sink, false);
        this.fast = new SampleWriter(sink, true);
    }

    void replan(SamplingPlan next) {
        plan = next;
        planAnnounced = false;
    }

    /** Reports the source as down. The next step brings it up again. */
    void down(SourceEvent.Down why) {
        discovered = false;
        sink.event(why);
    }

    void xid(int gpu, int code, long epochMicros) {
        sink.event(new SourceEvent.Xid(gpu, code, epochMicros));
    }

    /** Sends what is due at this many milliseconds since the start, and returns when the next step is due. */
    long step(long millis, long epochMicros) {
        if (!discovered) {
            discover();
        }
        if (!planAnnounced) {
            announcePlan(millis);
        }
        for (int i = 0; i < gpus.length; i++) {
            gpus[i].advanceTo(millis);
            if (gpus[i].lost != reportedLost[i]) {
                reportedLost[i] = gpus[i].lost;
                sink.event(new SourceEvent.GpuLost(i, gpus[i].lost));
            }
        }
        if (millis >= nextTick) {
            tick(millis, epochMicros);
        }
        if (millis >= nextFast) {
            for (SimulatedGpu gpu : gpus) {
                for (int field : fastFields) {
                    DemoFields.write(fast, field, gpu, gpu.phase(true), epochMicros);
                }
            }
            fast.flush();
            nextFast = after(nextFast, plan.fastInterval().toMillis(), millis);
        }
        return Math.min(nextTick, nextFast);
    }

    private void tick(long millis, long epochMicros) {
        for (int i = 0; i < fields.length; i++) {
            if (millis >= due[i]) {
                for (SimulatedGpu gpu : gpus) {
                    DemoFields.write(regular, fields[i], gpu, gpu.phase(false), epochMicros);
                }
                due[i] = after(due[i], intervals[i], millis);
            }
        }
        regular.flush();
        if (plan.processes() && millis >= nextProcesses) {
            sink.event(processes());
            nextProcesses = after(nextProcesses, PROCESSES_MILLIS, millis);
        }
        nextTick = after(nextTick, plan.tick().toMillis(), millis);
    }

    /** The first moment after now on a grid; missed ones are skipped. */
    private static long after(long origin, long interval, long now) {
        long step = Math.max(1, interval);
        return now + step - (now - origin) % step;
    }

    private void discover() {
        List<Entity> entities =
                Arrays.stream(gpus).<Entity>map(gpu -> gpu.entity).toList();
        sink.event(new SourceEvent.Discovered(SourceKind.DEMO, "simulated GPUs", entities));
        sink.event(new SourceEvent.Watches(List.of()));
        Arrays.fill(reportedLost, false);
        discovered = true;
        planAnnounced = false;
    }

    private void announcePlan(long millis) {
        for (int field : plan.fields().keySet()) {
            for (SimulatedGpu gpu : gpus) {
                String text = DemoFields.text(field, gpu.entity);
                if (text != null) {
                    sink.event(new SourceEvent.Text(gpu.entity.id(), field, text));
                }
            }
        }
        fields = sampled(List.copyOf(plan.fields().keySet()));
        intervals = Arrays.stream(fields)
                .mapToLong(
                        field -> plan.fields().getOrDefault(field, plan.tick()).toMillis())
                .toArray();
        due = new long[fields.length];
        Arrays.fill(due, millis);
        fastFields = sampled(plan.fastFields());
        boolean fastLane = !plan.fastInterval().isZero() && fastFields.length > 0;
        sink.event(new SourceEvent.FastLanePace(fastLane ? plan.fastInterval() : Duration.ZERO));
        if (plan.peerLinks()) {
            sink.event(peerLinks());
        }
        nextTick = millis;
        nextProcesses = millis;
        nextFast = fastLane ? millis : Long.MAX_VALUE;
        planAnnounced = true;
    }

    private int[] sampled(List<Integer> planned) {
        return planned.stream()
                .mapToInt(Integer::intValue)
                .filter(field -> field != DemoFields.XID && DemoFields.text(field, gpus[0].entity) == null)
                .sorted()
                .toArray();
    }

    private SourceEvent.Processes processes() {
        List<SourceEvent.ProcessUse> uses = new ArrayList<>();
        for (SimulatedGpu gpu : gpus) {
            if (gpu.busy() && !gpu.lost) {
                int id = gpu.entity.id();
                int percent = DemoFields.busyPercent(gpu, gpu.phase(false));
                uses.add(new SourceEvent.ProcessUse(id, -1, FIRST_PID + id, gpu.usedMebibytes() << 20, percent));
            }
        }
        return new SourceEvent.Processes(List.copyOf(uses));
    }

    private SourceEvent.PeerLinks peerLinks() {
        List<SourceEvent.PeerLink> links = new ArrayList<>();
        for (int gpu = 0; gpu < gpus.length; gpu++) {
            for (int peer = 0; peer < gpus.length; peer++) {
                if (gpu != peer) {
                    links.add(new SourceEvent.PeerLink(gpu, peer, 0));
                }
            }
        }
        return new SourceEvent.PeerLinks(List.copyOf(links));
    }
}

package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.source.nvml.FastLane;
import dev.gpuvitals.exporter.source.nvml.ProcessWatch;
import dev.gpuvitals.exporter.source.nvml.Sidecar;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sampler's sink, which keeps the fast lane and the process watch in step with its entities. They find GPUs by UUID,
 * so beside an engine on another host they read nothing. The sampling thread owns it.
 */
final class SidecarSink implements SampleSink {
    private final SampleSink sink;
    private final KernelRoster roster;
    private final Optional<FastLane> lane;
    private final List<Sidecar> sidecars;
    private @Nullable SamplingPlan plan;
    private @Nullable List<Entity> entities;
    private String fallback = "";
    private boolean dcgmInstalled;
    private boolean sawLostGpu;

    SidecarSink(Optional<Path> nvml, KernelRoster roster, SampleSink sink) {
        this.roster = roster;
        this.sink = sink;
        lane = nvml.map(path -> new FastLane(path.toString(), sink));
        sidecars = nvml.map(path -> List.<Sidecar>of(lane.orElseThrow(), new ProcessWatch(path.toString(), sink)))
                .orElse(List.of());
    }

    /** Has each discovery say why NVML stands in for DCGM. */
    void noteFallback(String why, boolean installed) {
        fallback = ", because " + why;
        dcgmInstalled = installed;
    }

    /** Whether the lost GPU that kept DCGM from starting is back. */
    boolean isDcgmWorthAnotherTry() {
        return dcgmInstalled && sawLostGpu && entities != null && !hasLostGpu(entities);
    }

    boolean laneReadsEvery(Duration interval) {
        return lane.isPresent() && lane.get().readsEvery(interval);
    }

    void plan(SamplingPlan next) {
        plan = next;
        follow();
    }

    void close() {
        sidecars.forEach(Sidecar::suspend);
        sidecars.forEach(Sidecar::close);
    }

    @Override
    public void samples(SampleBatch batch) {
        sink.samples(batch);
    }

    @Override
    public void event(SourceEvent event) {
        if (event instanceof SourceEvent.Discovered found) {
            sidecars.forEach(Sidecar::suspend);
            entities = roster.complete(found.entities());
            sink.event(new SourceEvent.Discovered(found.source(), found.note() + fallback, entities));
            sawLostGpu |= hasLostGpu(entities);
            follow();
        } else {
            sink.event(event);
        }
    }

    private void follow() {
        if (plan == null || entities == null) {
            return;
        }
        for (Sidecar sidecar : sidecars) {
            sidecar.follow(plan, entities);
        }
        if (sidecars.isEmpty()) {
            sink.event(new SourceEvent.FastLanePace(Duration.ZERO));
        }
    }

    private static boolean hasLostGpu(List<Entity> all) {
        return all.stream()
                .anyMatch(
                        entity -> entity instanceof Entity.Gpu gpu && gpu.uuid().isEmpty());
    }
}

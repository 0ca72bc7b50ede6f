package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.exporter.demo.Recording;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.List;

/** A sampler whose clock moves one tick with each poll. */
final class SamplerRig implements AutoCloseable {
    final Recording sink = new Recording();
    final NvmlSampler sampler;
    private long millis;

    SamplerRig(String library, SamplingPlan plan) throws SourceDownException {

        sampler = NvmlSampler.open(library, sink, () -> millis);
        sampler.plan(plan);
    }

    void poll(int times) throws SourceDownException {
        for (int i = 0; i < times; i++) {
            millis += Plans.TICK.toMillis();
            sampler.poll();
        }
    }

    /** As if the process had been stopped. */
    void standStill(long time) {
        millis += time;
    }

    double value(int entity, int field) {
        return sink.last(entity, field).value();
    }

    List<Entity> entities() {
        List<SourceEvent.Discovered> all = sink.events(SourceEvent.Discovered.class);
        return all.get(all.size() - 1).entities();
    }

    @Override
    public void close() {
        sampler.close();
    }
}

package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.Source;
import java.time.Duration;

/** {@code --source none}: it samples nothing, and so never holds the driver. */
final class NoSource implements Source {
    @Override
    public void start(SamplingPlan plan, SampleSink sink) {}

    @Override
    public void replan(SamplingPlan plan) {}

    @Override
    public boolean release(String why, Duration deadline) {
        return true;
    }

    @Override
    public void reclaim() {}

    @Override
    public void close() {}
}

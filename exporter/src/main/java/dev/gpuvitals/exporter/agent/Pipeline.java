package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.recorder.SampleHistory;
import dev.gpuvitals.exporter.ring.BatchConsumer;
import dev.gpuvitals.exporter.ring.SampleRing;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.telemetry.GpuState;
import dev.gpuvitals.exporter.telemetry.Intake;
import dev.gpuvitals.exporter.telemetry.LatestValues;
import dev.gpuvitals.exporter.window.Windows;
import dev.gpuvitals.health.thread.internal.Runner;
import java.time.Duration;
import java.util.Map;

/** The path of a sample: from the intake, through the ring, to its three consumers. */
public record Pipeline(
        Intake intake, SampleRing ring, LatestValues latest, Windows windows, SampleHistory history, GpuState gpus)
        implements AutoCloseable {

    public static Pipeline start(SourceKind source, SamplingPlan plan, Duration window, Duration clockEventWindow) {
        return start(source, plan, new Windows(plan.fastFields(), window, clockEventWindow), () -> {}, new Runner());
    }

    /** @param answered runs when the samples that a request asked for have reached the consumers */
    static Pipeline start(SourceKind source, SamplingPlan plan, Windows windows, Runnable answered, Runner runner) {
        LatestValues latest = new LatestValues();
        SampleHistory history = new SampleHistory(plan);
        // They share a thread, since waking one costs more than their work.
        BatchConsumer all = (inventory, batch, nanos) -> {
            latest.accept(inventory, batch, nanos);
            windows.accept(inventory, batch, nanos);
            history.accept(inventory, batch, nanos);
            if (batch.isAnswer()) {
                answered.run();
            }
        };
        SampleRing ring = new SampleRing(SampleRing.DEFAULT_SLOTS, Map.of("samples", all), runner);
        Intake intake = new Intake(source, ring::publish, System::nanoTime);
        return new Pipeline(
                intake, ring, latest, windows, history, new GpuState(intake::view, latest, plan, System::nanoTime));
    }

    void replan(SamplingPlan plan) {
        gpus.replan(plan);
        history.replan(plan);
    }

    @Override
    public void close() {
        ring.close();
    }
}

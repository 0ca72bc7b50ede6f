package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.Source;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.health.check.Telemetry;
import java.time.Duration;
import java.util.List;

/** Samples the health fields for a one-off diagnosis. It owns the source. */
public final class LiveTelemetry implements AutoCloseable {
    private static final long POLL_MILLIS = 50;

    private final Source source;
    private final GpuState state;

    private LiveTelemetry(Source source, GpuState state) {
        this.source = source;
        this.state = state;
    }

    public static LiveTelemetry start(Source source) {
        SamplingPlan plan =
                new SamplingPlan(HealthFields.TICK, HealthFields.intervals(), Duration.ZERO, List.of(), false, false);
        LatestValues values = new LatestValues();
        Intake intake = new Intake(SourceKind.AUTO, values, System::nanoTime);
        source.start(plan, intake);
        return new LiveTelemetry(source, new GpuState(intake::view, values, plan, System::nanoTime));
    }

    /** Waits until the source is down or every GPU has been heard from, and at most for the deadline. */
    public Telemetry awaitSettled(Duration deadline) throws InterruptedException {
        long end = System.nanoTime() + deadline.toNanos();
        while (!isSettled(HealthView.of(state.read())) && System.nanoTime() - end < 0) {
            Thread.sleep(POLL_MILLIS);
        }
        Thread.sleep(POLL_MILLIS); // The health watches follow a tick's samples.
        return HealthView.of(state.read());
    }

    private static boolean isSettled(Telemetry telemetry) {
        return switch (telemetry.state()) {
            case STARTING -> false;
            case UP -> telemetry.gpus().stream().noneMatch(gpu -> gpu.presence() == Telemetry.Presence.SILENT);
            default -> true;
        };
    }

    @Override
    public void close() {
        source.close();
    }
}

package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.Samples;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.util.List;

/** The intake and the latest values with no ring between them, on a clock that a test moves. */
public final class Bench {
    public final Intake intake;
    private final GpuState state;
    public long nanos;

    public Bench(Integer... fields) {
        LatestValues values = new LatestValues();
        intake = new Intake(SourceKind.AUTO, values, () -> nanos);
        state = new GpuState(intake::view, values, Samples.everySecond(fields), () -> nanos);
    }

    public void discover(Entity... entities) {
        intake.event(new SourceEvent.Discovered(SourceKind.DCGM, "", List.of(entities)));
    }

    public void sample(int entity, int field, long value) {
        intake.samples(Samples.whole(entity, field, value));
    }

    public Readings read() {
        return state.read();
    }
}

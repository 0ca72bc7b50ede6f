package dev.gpuvitals.exporter.telemetry;

import static dev.gpuvitals.bindings.field.FieldIds.GPU_TEMP;
import static dev.gpuvitals.exporter.sample.Samples.SECOND;
import static dev.gpuvitals.exporter.sample.Samples.gpu;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.Samples;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Presence;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadingsTest {
    private final Bench bench = new Bench(GPU_TEMP);

    @BeforeEach
    void twoGpusAnswer() {
        bench.discover(gpu(0), gpu(1));
        bench.sample(0, GPU_TEMP, 40);
        bench.sample(1, GPU_TEMP, 41);
    }

    @Test
    void aValueThatIsNotSentAgainGoesStale() {
        bench.nanos = 5 * SECOND;
        assertThat(bench.read().value(gpu(0), GPU_TEMP)).hasValue(40);
        bench.sample(1, GPU_TEMP, 42);
        bench.nanos++;
        assertThat(bench.read().value(gpu(0), GPU_TEMP)).isEmpty();
        assertThat(presence()).containsExactly(Presence.SILENT, Presence.UP);
    }

    @Test
    void aBlankWithdrawsTheValue() {
        bench.intake.samples(Samples.batch(false, 0, GPU_TEMP, SampleBatch.BLANK, 0));
        assertThat(bench.read().value(gpu(0), GPU_TEMP)).isEmpty();
    }

    @Test
    void aLostGpuIsWithheldAtOnceAndStaysLostWhileTheSourceIsDown() {
        bench.intake.event(new SourceEvent.GpuLost(1, true));
        assertThat(bench.read().value(gpu(1), GPU_TEMP)).isEmpty();
        assertThat(presence()).containsExactly(Presence.UP, Presence.LOST);

        bench.intake.event(new SourceEvent.Down(SourceEvent.Cause.FAILED, "crashed"));
        assertThat(bench.read().isSourceUp()).isFalse();
        assertThat(presence()).containsExactly(Presence.SILENT, Presence.LOST);
    }

    @Test
    void anOutageIsTimedFromItsStartThroughEveryRetry() {
        bench.intake.event(new SourceEvent.Down(SourceEvent.Cause.FAILED, "crashed"));
        bench.nanos = 30 * SECOND;
        bench.intake.event(new SourceEvent.Down(SourceEvent.Cause.DRIVER_HUNG, "hung"));
        Telemetry telemetry = HealthView.of(bench.read());
        assertThat(telemetry.state()).isEqualTo(Telemetry.State.DRIVER_HUNG);
        assertThat(telemetry.lasted()).isEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void aRediscoveryKeepsTheValuesOfWhatStaysUnlessTheSourceWasDown() {
        bench.intake.event(new SourceEvent.Text(1, 1, "550"));
        bench.discover(gpu(1), gpu(2));
        assertThat(bench.read().value(gpu(1), GPU_TEMP)).hasValue(41);
        assertThat(bench.read().value(gpu(2), GPU_TEMP)).isEmpty();
        assertThat(bench.read().view().texts()).containsOnlyKeys(new SourceView.TextKey(0, 1));
        bench.sample(1, GPU_TEMP, 42);
        assertThat(bench.read().value(gpu(1), GPU_TEMP)).hasValue(41);

        bench.intake.event(new SourceEvent.Down(SourceEvent.Cause.FAILED, "crashed"));
        bench.discover(gpu(1), gpu(2));
        assertThat(bench.read().value(gpu(1), GPU_TEMP)).isEmpty();
        assertThat(bench.read().view().texts()).isEmpty();
    }

    @Test
    void aGpuThatVanishedStaysListed() {
        bench.discover(gpu(1));
        bench.sample(1, GPU_TEMP, 1); // Past the end of the new inventory.
        bench.sample(0, GPU_TEMP, 50);
        assertThat(bench.read().value(gpu(1), GPU_TEMP)).hasValue(50);
        assertThat(presence()).containsExactly(Presence.SILENT, Presence.UP);
    }

    @Test
    void anIdStillNamesItsLastGpuWhileTheSourceIsDown() {
        Entity.Gpu renumbered = new Entity.Gpu(0, gpu(1).uuid(), gpu(1).pciBusId(), gpu(1).model(), 1);
        bench.discover(renumbered);
        bench.intake.event(new SourceEvent.Down(SourceEvent.Cause.DRIVER_HUNG, "hung"));
        assertThat(bench.intake.view().gpu(0)).contains(renumbered);
    }

    private List<Presence> presence() {
        return HealthView.of(bench.read()).gpus().stream()
                .map(Telemetry.Gpu::presence)
                .toList();
    }
}

package dev.gpuvitals.exporter.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DemoSourceTest {
    private final Recording sink = new Recording();
    private final DemoSource source = new DemoSource(4);

    @BeforeEach
    void start() {
        source.start(SimulationTest.plan(Duration.ofMillis(20), 150, 300, 311), sink);
        await().until(() -> !sink.all().isEmpty());
    }

    @AfterEach
    void close() {
        source.close();
    }

    @Test
    void faultsShowAndRestoreUndoesThem() {
        source.loseGpu(0);
        source.uncorrectableError(1);
        source.eccOff(2);
        source.xid(1, 48);
        await().untilAsserted(() -> {
            assertThat(sink.last(0, 150).kind()).isEqualTo(SampleBatch.BLANK);
            assertThat(sink.last(1, 311).value()).isEqualTo(1);
            assertThat(sink.last(2, 300).value()).isZero();
            assertThat(sink.events(SourceEvent.Xid.class))
                    .extracting(SourceEvent.Xid::code)
                    .containsExactly(48);
        });

        source.restore();
        await().untilAsserted(() -> assertThat(sink.last(1, 311).value()).isZero());
        assertThat(sink.events(SourceEvent.GpuLost.class))
                .containsExactly(new SourceEvent.GpuLost(0, true), new SourceEvent.GpuLost(0, false));
    }

    @Test
    void goesDownWithTheDriverOrOnReleaseAndComesBack() {
        source.loseDriver();
        await().until(() -> sink.events(SourceEvent.Down.class).size() == 1);
        source.release("paused", Duration.ZERO);
        await().until(() -> sink.events(SourceEvent.Down.class).size() == 2);
        source.restore();
        source.reclaim();
        await().until(() -> sink.events(SourceEvent.Discovered.class).size() == 2);

        assertThat(sink.events(SourceEvent.Down.class))
                .extracting(SourceEvent.Down::cause)
                .containsExactly(SourceEvent.Cause.NO_DRIVER, SourceEvent.Cause.RELEASED);
    }

    @Test
    void everyGpuHasItsOwnAddress() {
        assertThat(new DemoSource(DemoSource.MAX_GPUS).pciBusIds())
                .startsWith("00000000:1A:00.0")
                .doesNotHaveDuplicates();
        assertThatIllegalArgumentException().isThrownBy(() -> new DemoSource(0));
    }
}

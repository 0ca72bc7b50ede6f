package dev.gpuvitals.exporter.source.nvml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import java.nio.file.Path;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NvmlFaultsTest {
    private static final int TEMP = 150;
    private static NvmlDouble driver;

    @BeforeAll
    static void build(@TempDir Path folder) {
        driver = NvmlDouble.build(folder);
    }

    @AfterEach
    void heal() {
        driver.control();
    }

    private static SamplerRig rig() throws SourceDownException {
        return new SamplerRig(driver.path(), Plans.everyTick(53, TEMP, 156));
    }

    private static SourceEvent.Down down(ThrowingCallable call) {
        return catchThrowableOfType(SourceDownException.class, call).event();
    }

    @ParameterizedTest
    @CsvSource({
        "init -1 9, NO_DRIVER, NVML cannot start: driver not loaded",
        "init -1 18, FAILED, NVML cannot start: version mismatch",
        "count -1 0, NO_DRIVER, NVML lists no GPU",
        "fail -1 4, FAILED, NVML cannot open GPU 0: no permission"
    })
    void aStartThatFailsNamesTheCause(String fault, Cause cause, String detail) {
        driver.control(fault);

        assertThat(down(() -> {
                    try (SamplerRig rig = rig()) {
                        rig.poll(1);
                    }
                }))
                .isEqualTo(new SourceEvent.Down(cause, detail));
    }

    @Test
    void aMissingOrForeignLibraryIsNoLibrary() {
        for (String library : new String[] {driver.path() + ".gone", "libm.so.6"}) {
            SourceEvent.Down down = down(() -> new SamplerRig(library, Plans.everyTick(TEMP)).close());

            assertThat(down.cause()).isEqualTo(Cause.NO_LIBRARY);
            assertThat(down.detail()).contains(library).hasLineCount(1);
        }
    }

    @Test
    void eachXidIsSentOnce() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            rig.poll(1);
            driver.control("xid 2 13", "xid 2 13", "xid 0 79");
            rig.poll(7);

            assertThat(rig.sink.events(SourceEvent.Xid.class))
                    .extracting(SourceEvent.Xid::gpu, SourceEvent.Xid::code)
                    .containsExactly(tuple(2, 13), tuple(2, 13), tuple(0, 79));
        }
    }

    @Test
    void aLostGpuGoesBlankAndOnlyAGoodReadBringsItBack() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            rig.poll(1);
            driver.control("fail 1 15");
            rig.poll(6);
            driver.control("fail 1 999");
            rig.poll(1);

            assertThat(rig.sink.events(SourceEvent.GpuLost.class)).containsExactly(new SourceEvent.GpuLost(1, true));
            assertThat(rig.sink.last(1, 156).kind()).isEqualTo(SampleBatch.BLANK);
            assertThat(rig.sink.values(2, TEMP, false)).hasSize(8).containsOnly(40.0);

            driver.control();
            rig.poll(1);
            assertThat(rig.sink.events(SourceEvent.GpuLost.class)).endsWith(new SourceEvent.GpuLost(1, false));
            assertThat(rig.value(1, TEMP)).isEqualTo(40);
            assertThat(rig.sink.events(SourceEvent.Discovered.class)).hasSize(1);
        }
    }

    @Test
    void anErrorOfAnotherKindIsNotALoss() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            rig.poll(1);
            driver.control("fail 1 999");
            rig.poll(7);

            assertThat(rig.sink.events(SourceEvent.GpuLost.class)).isEmpty();
            assertThat(rig.sink.last(1, TEMP).kind()).isEqualTo(SampleBatch.BLANK);
        }
    }

    @Test
    void aGpuLostAtTheStartIsListedAndAForbiddenOneIsNot() throws SourceDownException {
        driver.control("fail 0 4", "fail 2 15");
        try (SamplerRig rig = rig()) {
            rig.poll(1);

            assertThat(rig.entities()).hasSize(3).contains(new Entity.Gpu(2, "", "", "", -1));
            assertThat(rig.sink.events(SourceEvent.GpuLost.class)).containsExactly(new SourceEvent.GpuLost(2, true));
            assertThat(rig.value(2, TEMP)).isEqualTo(40);

            driver.control();
            rig.poll(1);
            assertThat(rig.entities())
                    .hasSize(4)
                    .noneMatch(gpu -> ((Entity.Gpu) gpu).uuid().isEmpty());
        }
    }

    @Test
    void aHungGpuHoldsOneCallAndStopsNoOther() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            rig.poll(1);
            driver.control("hang 0 1", "trace -1 1");
            rig.poll(10);

            assertThat(driver.calls(0)).hasSize(1);
            assertThat(rig.sink.of(0, TEMP, false)).hasSize(1);
            assertThat(rig.sink.of(3, TEMP, false)).hasSize(11);

            driver.control();
            await().until(() -> {
                rig.poll(1);
                return rig.sink.of(0, TEMP, false).size() > 2;
            });
        }
    }

    @Test
    void aGpuThatIsBusyWhenAskedAnswersLaterUnlessItIsHung() throws SourceDownException {
        try (SamplerRig rig =
                new SamplerRig(driver.path(), Plans.everyTick(TEMP, 101).withOnDemand(Set.of(101)))) {
            rig.poll(1);
            driver.control("hang 0 1");
            rig.poll(1);
            rig.sampler.refresh();
            assertThat(rig.sampler.isRefreshing()).isTrue();
            rig.poll(5);
            assertThat(rig.sampler.isRefreshing()).isFalse();

            driver.control();
            await().until(() -> {
                rig.poll(1);
                return rig.sink.of(0, TEMP, false).size() > 2;
            });
            assertThat(rig.sink.of(0, 101, false)).hasSizeGreaterThan(1);
        }
    }

    @Test
    void theDriverIsHungOnceEveryGpuThatIsLeftHasBeenForSomeSeconds() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            driver.control("fail 3 15");
            rig.poll(1);
            driver.control("fail 3 15", "hang 0 1", "hang 1 1", "hang 2 1");
            rig.poll(5);

            assertThat(down(() -> rig.poll(1)).cause()).isEqualTo(Cause.DRIVER_HUNG);
        }
    }

    @Test
    void timeInWhichTheProcessStoodStillIsNoPartOfAHang() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            rig.poll(1);
            driver.control("hang -1 1");
            rig.poll(1);
            rig.standStill(3_600_000);
            rig.poll(2);

            assertThat(down(() -> rig.poll(3)).cause()).isEqualTo(Cause.DRIVER_HUNG);
        }
    }

    @Test
    void aDriverThatLeavesIsNoDriver() throws SourceDownException {
        try (SamplerRig rig = rig()) {
            rig.poll(1);
            driver.control("fail -1 9");

            assertThat(down(() -> rig.poll(1)).cause()).isEqualTo(Cause.NO_DRIVER);
        }
    }
}

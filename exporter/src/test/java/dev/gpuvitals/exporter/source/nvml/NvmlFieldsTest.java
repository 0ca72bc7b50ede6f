package dev.gpuvitals.exporter.source.nvml;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NvmlFieldsTest {
    private static NvmlDouble driver;

    @BeforeAll
    static void build(@TempDir Path folder) {
        driver = NvmlDouble.build(folder);
    }

    @BeforeEach
    void reset() {
        driver.control("echo -1 1");
    }

    private static SamplerRig rig(int... fields) throws SourceDownException {
        return new SamplerRig(driver.path(), Plans.everyTick(fields));
    }

    @ParameterizedTest
    @CsvSource({
        "100, 1001",
        "101, 1002",
        "112, 4",
        "140, 82",
        "150, 40",
        "155, 96.5",
        "156, 1099511627776",
        "157, 120.25",
        "164, 699",
        "170, 3",
        "173, 7",
        "202, 4026531840",
        "203, 87",
        "204, 41",
        "206, 3",
        "207, 4",
        "241, 75",
        "250, 81920",
        "251, 60672",
        "252, 20224",
        "253, 1024",
        "254, 0.25",
        "300, 1",
        "311, 4",
        "393, 143",
        "394, 142",
        "395, 145",
        "396, 144",
        "526, 1",
        "1001, 0.01",
        "1004, 0.05",
        "1005, 0.1",
        "1009, 20971520",
        "1011, 63963136",
        "1043, 67108864"
    })
    void aFieldComesInDcgmsUnit(int field, double expected) throws SourceDownException {
        try (SamplerRig rig = rig(field)) {
            rig.poll(2);

            assertThat(rig.value(1, field)).isEqualTo(expected);
        }
    }

    @Test
    void gpusAreDescribedAndTextsAreSentOnceForEach() throws SourceDownException {
        try (SamplerRig rig = rig(1, 51, 53)) {
            rig.poll(40);

            assertThat(rig.entities())
                    .hasSize(4)
                    .contains(new Entity.Gpu(2, "GPU-double-2", "00000000:1C:00.0", "Double H100", 12));
            assertThat(rig.sink.events(SourceEvent.Text.class))
                    .hasSize(12)
                    .contains(
                            new SourceEvent.Text(3, 1, "550.0.1"),
                            new SourceEvent.Text(0, 51, "NVIDIA"),
                            new SourceEvent.Text(2, 53, "serial-2"));
        }
    }

    @Test
    void aFieldWithNoValueSaysWhy() throws SourceDownException {
        driver.control("temp 0 255");
        try (SamplerRig rig = rig(65, 85, 150, 191, 200, 392, 1001)) {
            rig.poll(2);

            assertThat(rig.sink.last(0, 65).kind()).isEqualTo(SampleBatch.NOT_PERMITTED);
            assertThat(rig.sink.last(0, 150).kind()).isEqualTo(SampleBatch.BLANK);
            for (int field : new int[] {85, 191, 200, 392, 1001}) {
                assertThat(rig.sink.last(3, field).kind()).isEqualTo(SampleBatch.UNSUPPORTED);
            }
        }
    }

    @Test
    void trafficIsARateThatSurvivesACounterReset() throws SourceDownException {
        try (SamplerRig rig = rig(440, 449)) {
            for (int kibibytes : new int[] {1_000_000, 1_500_000, 0, 100_000}) {
                driver.control("traffic 0 " + kibibytes);
                rig.poll(1);
            }

            assertThat(rig.sink.values(0, 440, false)).containsExactly(1000.0, 200.0);
            assertThat(rig.sink.values(0, 449, false)).containsExactly(4000.0, 800.0);
        }
    }

    @Test
    void aTickMakesTheFewestCalls() throws SourceDownException {
        try (SamplerRig rig = rig(1, 140, 156, 191, 203, 204, 251, 252, 253, 311, 393, 449, 1001, 1004)) {
            rig.poll(2);
            driver.control("trace -1 1");
            rig.poll(1);

            assertThat(driver.calls(0))
                    .containsExactlyInAnyOrder(
                            "nvmlDeviceGetUtilizationRates",
                            "nvmlDeviceGetMemoryInfo_v2",
                            "nvmlDeviceGetFieldValues",
                            "nvmlGpmSampleGet");
        }
    }

    @Test
    void eachFieldKeepsItsIntervalAndANewPlanTakesEffectAtOnce() throws SourceDownException {
        Map<Integer, Duration> fields = Map.of(150, Plans.TICK, 203, Duration.ofSeconds(5));
        try (SamplerRig rig = new SamplerRig(driver.path(), Plans.regular(fields))) {
            rig.poll(11);
            rig.sampler.plan(Plans.everyTick(150, 155));
            rig.poll(1);

            assertThat(rig.sink.of(0, 150, false)).hasSize(12);
            assertThat(rig.sink.of(0, 203, false)).hasSize(3);
            assertThat(rig.sink.of(0, 155, false)).hasSize(1);
            assertThat(rig.sink.events(SourceEvent.Discovered.class)).hasSize(1);
        }
    }

    @Test
    void aFailedFabricRegistrationIsStatusFour() throws SourceDownException {
        driver.control("fabric 0 4", "fabric 1 2");
        try (SamplerRig rig = rig(170)) {
            rig.poll(1);

            assertThat(rig.value(0, 170)).isEqualTo(4);
            assertThat(rig.value(1, 170)).isEqualTo(2);
        }
    }

    @Test
    void aNewMigLayoutIsDiscoveredAndEverythingIsSentAgain() throws SourceDownException {
        try (SamplerRig rig = rig(53, 150, 250, 1001)) {
            rig.poll(1);
            rig.sink.clear();
            driver.control("mig 1 3");
            rig.poll(6);

            Entity.Gpu gpu = (Entity.Gpu) rig.entities().get(1);
            Entity.GpuInstance small = new Entity.GpuInstance(7, gpu, 9, "1g.10gb");
            Entity.GpuInstance large = new Entity.GpuInstance(8, gpu, 2, "3g.40gb");
            assertThat(rig.entities().subList(2, 7))
                    .containsExactly(
                            small,
                            new Entity.ComputeInstance(7, small, 0, "MIG-double-1-0"),
                            large,
                            new Entity.ComputeInstance(8, large, 0, "MIG-double-1-1"),
                            new Entity.ComputeInstance(9, large, 1, "MIG-double-1-2"));
            assertThat(rig.value(1, 250)).isEqualTo(81920);
            assertThat(rig.value(2, 250)).isEqualTo(10240);
            assertThat(rig.value(6, 250)).isEqualTo(40960);
            assertThat(rig.value(2, 1001)).isEqualTo(0.1);
            assertThat(rig.value(4, 150)).isEqualTo(40);
            assertThat(rig.sink.events(SourceEvent.Text.class))
                    .contains(new SourceEvent.Text(4, 53, "serial-1"), new SourceEvent.Text(7, 53, "serial-2"));
        }
    }

    @Test
    void linksThatAreUpAreListedOnceAPlanHasAFieldOfTheirs() throws SourceDownException {
        try (SamplerRig rig = rig(150)) {
            rig.poll(1);
            assertThat(rig.entities()).hasSize(4);

            rig.sampler.plan(Plans.everyTick(150, 1508, 1526));
            rig.poll(1);
            Entity.Gpu gpu = (Entity.Gpu) rig.entities().get(0);
            assertThat(rig.entities().subList(1, 4))
                    .containsExactly(
                            new Entity.GpuLink(gpu, 0), new Entity.GpuLink(gpu, 2), new Entity.GpuLink(gpu, 3));
            assertThat(rig.value(2, 1508)).isEqualTo(2165);
            assertThat(rig.value(2, 1526)).isEqualTo(23);
        }
    }

    @Test
    void peerLinksAreSentOnceWhileTheyStand() throws SourceDownException {
        try (SamplerRig rig = new SamplerRig(driver.path(), Plans.extras(false, true))) {
            rig.poll(40);

            assertThat(rig.sink.events(SourceEvent.PeerLinks.class)).hasSize(1);
            assertThat(rig.sink.events(SourceEvent.PeerLinks.class).get(0).links())
                    .hasSize(12)
                    .contains(new SourceEvent.PeerLink(0, 1, 0), new SourceEvent.PeerLink(3, 0, 5));
        }
    }

    @Test
    void anOldDriverServesWhatItHas(@TempDir Path folder) throws SourceDownException {
        String old = NvmlDouble.build(folder, "-DOLD_DRIVER").path();
        try (SamplerRig rig = new SamplerRig(old, Plans.everyTick(112, 157, 170, 252, 253, 1001))) {
            rig.poll(2);

            assertThat(rig.value(0, 112)).isEqualTo(4);
            assertThat(rig.value(0, 252)).isEqualTo(21024);
            for (int field : new int[] {157, 170, 253, 1001}) {
                assertThat(rig.sink.last(0, field).kind()).isEqualTo(SampleBatch.UNSUPPORTED);
            }
        }
    }
}

package dev.gpuvitals.exporter.source.nvml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for any NVML with healthy GPUs. It runs on the double, or on {@code GPU_VITALS_TEST_LIBNVML}. */
class NvmlSamplerContractTest {
    private static String library;

    @BeforeAll
    static void find(@TempDir Path folder) {
        library = NvmlDouble.realOrBuilt(folder);
    }

    @Test
    void everyFieldOfTheCatalogGetsAnAnswerOfItsOwnType() throws SourceDownException {
        int[] all = FieldCatalog.all().stream().mapToInt(Field::id).toArray();
        try (SamplerRig rig = new SamplerRig(library, Plans.everyTick(all))) {
            rig.poll(2);

            assertThat(rig.sink.events(SourceEvent.class).get(0)).isInstanceOf(SourceEvent.Discovered.class);
            assertThat(rig.sink.events(SourceEvent.GpuLost.class)).isEmpty();
            assertThat(rig.sink.all()).noneMatch(sample -> sample.field() == FieldIds.XID_ERRORS);
            assertThat(rig.sink.all())
                    .filteredOn(sample -> sample.kind() <= SampleBatch.DOUBLE)
                    .allMatch(sample -> FieldCatalog.get(sample.field()).type()
                            == (sample.kind() == SampleBatch.LONG ? Field.Type.INT64 : Field.Type.DOUBLE));
            assertThat(rig.sink.events(SourceEvent.Text.class))
                    .isNotEmpty()
                    .allMatch(text -> FieldCatalog.get(text.field()).type() == Field.Type.STRING);
            assertThat(rig.value(0, FieldIds.GPU_TEMP)).isBetween(5.0, 110.0);
            assertThat(rig.value(0, FieldIds.POWER_USAGE)).isBetween(1.0, 2000.0);
            assertThat(rig.value(0, FieldIds.SM_CLOCK)).isBetween(100.0, 4000.0);
            assertThat(rig.value(0, FieldIds.FB_TOTAL)).isBetween(1024.0, 1e6);
        }
    }

    @Test
    void theFastLaneRunsBesideASampler() throws SourceDownException {
        try (SamplerRig rig = new SamplerRig(library, Plans.everyTick(FieldIds.GPU_TEMP));
                FastLane lane = new FastLane(library, rig.sink)) {
            rig.poll(1);
            lane.follow(Plans.fast(20, FieldIds.POWER_USAGE), rig.entities());

            await().untilAsserted(() -> assertThat(rig.sink.values(0, FieldIds.POWER_USAGE, true))
                    .hasSizeGreaterThan(2)
                    .allMatch(watts -> watts > 1 && watts < 2000));
        }
    }
}

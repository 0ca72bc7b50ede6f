package dev.gpuvitals.exporter.recorder;

import static dev.gpuvitals.bindings.field.FieldIds.GPU_TEMP;
import static dev.gpuvitals.exporter.sample.Samples.SECOND;
import static dev.gpuvitals.exporter.sample.Samples.gpu;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.Samples;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecorderTest {
    private static final Recording SMALL = new Recording(
            Instant.EPOCH.plusSeconds(60),
            List.of(gpu(2)),
            List.of(new Recording.Series(2, GPU_TEMP, new int[] {-500, 100}, new double[] {40, 41.5})));

    @TempDir
    Path state;

    @Test
    void theHistoryHoldsTwoMinutesAndKeepsThemWhenItGrows() {
        SampleHistory history = new SampleHistory(Samples.everySecond(GPU_TEMP));
        Inventory one = new Inventory(List.of(gpu(3)));
        for (int second = 0; second < 1000; second++) {
            history.accept(one, Samples.whole(0, GPU_TEMP, second), second * SECOND);
        }
        history.accept(new Inventory(List.of(gpu(0), gpu(3))), Samples.whole(1, GPU_TEMP, 1000), 1000 * SECOND);

        Recording.Series all = history.around(1000 * SECOND, Duration.ofHours(1), Duration.ZERO)
                .get(0);
        assertThat(all.gpu()).isEqualTo(3);
        assertThat(all.size()).isBetween(121, 125);
        Recording.Series part = history.around(950 * SECOND, FlightRecorder.BEFORE, FlightRecorder.AFTER)
                .get(0);
        assertThat(List.of(part.offsetMillis(0), part.offsetMillis(part.size() - 1)))
                .containsExactly(-60_000, 10_000);
        assertThat(part.value(0)).isEqualTo(890);
    }

    @Test
    void samplesThatComeLateAreSavedSoonAndInOrder() throws IOException {
        SampleHistory history = new SampleHistory(Samples.everySecond(GPU_TEMP));
        Inventory one = new Inventory(List.of(gpu(3)));
        history.accept(one, Samples.whole(0, GPU_TEMP, 40), 99 * SECOND);
        RecordingStore store = store(1 << 20);
        List<Runnable> soon = new ArrayList<>();
        ScheduledThreadPoolExecutor writer = new ScheduledThreadPoolExecutor(0) {
            @Override
            public ScheduledFuture<?> schedule(Runnable save, long delay, TimeUnit unit) {
                if (delay == 0) {
                    save.run();
                } else if (unit.toSeconds(delay) < 2) {
                    soon.add(save);
                }
                return null;
            }
        };
        new FlightRecorder(history, store, writer).capture("1", Instant.EPOCH, 100 * SECOND);
        history.accept(one, Samples.whole(0, GPU_TEMP, 90), 99 * SECOND - 5_000_000);
        soon.forEach(Runnable::run);

        Recording.Series saved = store.load("1").orElseThrow().series().get(0);
        assertThat(saved.size()).isEqualTo(2);
        assertThat(saved.offsetMillis(1)).isEqualTo(saved.offsetMillis(0));
    }

    @Test
    void aSavedRecordingOpensInAnotherProcess() throws IOException {
        store(1 << 20).save("1-1", SMALL);
        StringWriter csv = new StringWriter();
        RecordingExport.writeCsv(csv, store(0).load("1-1").orElseThrow());
        assertThat(csv).hasToString("""
                time,offset_ms,gpu,field,value
                1970-01-01T00:00:59.500Z,-500,2,DCGM_FI_DEV_GPU_TEMP_CELSIUS,40
                1970-01-01T00:01:00.100Z,100,2,DCGM_FI_DEV_GPU_TEMP_CELSIUS,41.5
                """);
    }

    @Test
    void theOldestGiveWayToTheBudget() throws IOException {
        RecordingStore store = store(2L * RecordingFormat.encode(SMALL).length);
        for (String id : List.of("1", "2", "3")) {
            store.save(id, SMALL);
        }
        assertThat(state.resolve("recordings").toFile().list()).containsExactlyInAnyOrder("2.rec.gz", "3.rec.gz");
    }

    @Test
    void aFolderThatCannotBeWrittenLeavesTheRecordingInMemory() throws IOException {
        Files.writeString(state.resolve("recordings"), "in the way");
        RecordingStore store = store(1 << 20);
        store.save("1", SMALL);
        assertThat(store.load("1")).isPresent();
    }

    @Test
    void aFileCutAtAnyByteIsRefusedByName() throws IOException {
        store(1 << 20).save("1", SMALL);
        Path file = state.resolve("recordings/1.rec.gz");
        byte[] whole = Files.readAllBytes(file);
        for (int length = 0; length < whole.length; length++) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertThatIOException().isThrownBy(() -> store(0).load("1")).withMessageContaining("1.rec.gz");
        }
    }

    @Test
    void anIdIsNeverAPath() throws IOException {
        store(1 << 20).save("1", SMALL);
        assertThat(store(0).load("../recordings/1")).isEmpty();
    }

    private RecordingStore store(long budget) {
        return new RecordingStore(Optional.of(state), budget);
    }
}

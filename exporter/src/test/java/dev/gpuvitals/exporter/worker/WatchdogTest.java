package dev.gpuvitals.exporter.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchdogTest {

    @ParameterizedTest
    @CsvSource({"0, 16", "500, 29", "5000, 133"})
    void timeWithoutACpuIsNotTheDriversButAHangIsStillNoticed(int starvedMillis, int beats) {
        Watchdog watchdog = new Watchdog(Duration.ofSeconds(1), () -> Duration.ofMillis(starvedMillis));
        watchdog.arm(Cause.DRIVER_HUNG, "the driver", Duration.ofSeconds(15));
        for (int i = 1; i < beats; i++) {
            assertThat(watchdog.beat()).isEmpty();
        }
        assertThat(watchdog.beat().orElseThrow().cause()).isEqualTo(Cause.DRIVER_HUNG);
    }

    @Test
    void theMostStarvedThreadCounts(@TempDir Path tasks) throws IOException {
        CpuWaits waits = new CpuWaits(tasks);
        write(tasks, 1, "5 1000 3\n");
        write(tasks, 2, "5 9000 3\n");
        write(tasks, 3, "not numbers");
        waits.sinceLastLook();
        write(tasks, 1, "6 1700 4\n");
        write(tasks, 2, "6 9200 4\n");
        assertThat(waits.sinceLastLook()).hasNanos(700);
        assertThat(new CpuWaits(tasks.resolve("absent")).sinceLastLook()).isZero();
    }

    private static void write(Path tasks, int thread, String text) throws IOException {
        Files.writeString(Files.createDirectories(tasks.resolve("" + thread)).resolve("schedstat"), text);
    }
}

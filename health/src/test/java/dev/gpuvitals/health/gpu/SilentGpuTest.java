package dev.gpuvitals.health.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.Telemetry.Watch;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What stands against a GPU goes on standing until a reading shows that it is over. */
class SilentGpuTest {
    private static final Map<Reading, Long> WELL = Map.of(
            Reading.CLOCK_EVENT_REASONS, 0L,
            Reading.ECC_MODE, 1L,
            Reading.ECC_UNCORRECTABLE_VOLATILE, 0L,
            Reading.ROW_REMAP_PENDING, 0L,
            Reading.ROW_REMAP_FAILED, 0L,
            Reading.RECOVERY_ACTION, 0L,
            Reading.FABRIC_STATUS, 3L);

    CheckBench node;

    @BeforeEach
    void layOut(@TempDir Path root) {
        node = new CheckBench(SimulatedHost.at(root).hostDriver().build());
        node.sample(WELL);
    }

    @ParameterizedTest
    @CsvSource({
        "ECC_UNCORRECTABLE_VOLATILE, 2",
        "ROW_REMAP_FAILED, 1",
        "ROW_REMAP_PENDING, 1",
        "ECC_MODE, 0",
        "CLOCK_EVENT_REASONS, 0x88",
        "RECOVERY_ACTION, 1",
        "FABRIC_STATUS, 4"
    })
    void aFindingOutlastsARestartWhileItsGpuOrReadingIsSilent(Reading reading, long value) {
        node.sample(3, Presence.UP, with(reading, value));
        List<Finding> found = node.standing();
        assertThat(found).hasSize(1);

        node.restart();
        node.sample(3, Presence.SILENT, Map.of());
        assertThat(node.standing()).isEqualTo(found);
        node.sample(WELL);
        node.silence(3, reading);
        assertThat(node.standing()).isEqualTo(found);
        node.source(Telemetry.State.BLIND, Duration.ZERO);
        assertThat(node.standing()).isEqualTo(found);
        omitTheLastGpu();
        assertThat(node.standing()).containsAll(found);
        node.sample(WELL);
        node.assertHealthy();
    }

    @Test
    void otherGpusComeAndGoBesideASilentOne() {
        node.sample(3, Presence.UP, with(Reading.ROW_REMAP_FAILED, 1));
        node.round();
        node.sample(3, Presence.SILENT, Map.of());
        node.sample(0, Presence.UP, with(Reading.ECC_UNCORRECTABLE_VOLATILE, 1));
        assertThat(node.standing()).hasSize(2);
        node.sample(0, Presence.UP, WELL);
        assertThat(node.standing())
                .extracting(Finding::pci)
                .containsExactly(node.host.gpus().get(3));
        node.host.pci().bind(node.host.gpus().get(3), "vfio-pci");
        node.assertHealthy();
    }

    @Test
    void aLostGpuThatANewSourceOmitsIsStillLost() {
        node.sample(3, Presence.LOST, Map.of());
        node.round();
        node.restart();
        omitTheLastGpu();
        node.round();
        node.source(Telemetry.State.STARTING, Duration.ZERO);
        assertThat(node.standing())
                .extracting(Finding::reason)
                .containsExactlyInAnyOrder(Reason.GPU_FALLEN_OFF_BUS, Reason.GPU_INIT_FAILED);
        node.sample(WELL);
        node.assertHealthy();
    }

    @Test
    void anOddEccModeStandsWhileTheNeighboursAreSilent() {
        node.sample(3, Presence.UP, with(Reading.ECC_MODE, 0));
        node.round();
        IntStream.range(0, 3).forEach(gpu -> node.sample(gpu, Presence.SILENT, Map.of()));
        assertThat(node.standing()).extracting(Finding::reason).containsExactly(Reason.ECC_MODE_MISMATCH);
    }

    @Test
    void aWatchsComplaintStandsUntilTheWatchesAnswer() {
        node.sample(3, Presence.UP, WELL, new Watch("MEM", true, "DCGM_FR_FAULTY_MEMORY", "faulty"));
        node.round();
        node.silence(3, Reading.HEALTH_WATCHES);
        assertThat(node.standing()).extracting(Finding::reason).containsExactly(Reason.GPU_MEMORY_ERROR);
    }

    @Test
    void whenEveryGpuIsSilentNoRulePasses() {
        IntStream.range(0, 4).forEach(gpu -> node.sample(gpu, Presence.SILENT, Map.of()));
        assertThat(node.unknowns()).contains("gpu-memory", "gpu-slowdown", "nvlink-errors", "dcgm-watches");
    }

    @Test
    void aLaterXid94DoesNotExcuseOldErrors() {
        node.sample(3, Presence.UP, with(Reading.ECC_UNCORRECTABLE_VOLATILE, 1));
        node.round();
        node.advance(Duration.ofHours(1));
        node.contained = Set.copyOf(node.host.gpus());
        node.only(Reason.GPU_MEMORY_ERROR, Severity.CRITICAL);
    }

    private void omitTheLastGpu() {
        node.telemetry = new Telemetry(
                Telemetry.State.UP, "up", Duration.ZERO, node.telemetry.gpus().subList(0, 3));
    }

    private static Map<Reading, Long> with(Reading reading, long value) {
        Map<Reading, Long> readings = new EnumMap<>(WELL);
        readings.put(reading, value);
        return readings;
    }
}

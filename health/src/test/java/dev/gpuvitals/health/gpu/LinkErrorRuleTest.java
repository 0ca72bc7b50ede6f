package dev.gpuvitals.health.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Observation.Mode;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LinkErrorRuleTest {
    private long count = 5_000_000;

    CheckBench node;

    @BeforeEach
    void layOut(@TempDir Path root) {
        node = new CheckBench(SimulatedHost.at(root).hostDriver().build());
        node.sample(Map.of());
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "NVLINK_.*")
    void aCountThatStandsStillOrIsResetIsHealthy(Reading counter) {
        assertThat(rise(counter, 0, Duration.ofMinutes(2))).isEmpty();
        count = 0;
        assertThat(rise(counter, 0, Duration.ofMinutes(2))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"NVLINK_FLIT_CRC_ERRORS", "NVLINK_REPLAYS", "NVLINK_DATALINK_REPLAYS", "NVLINK_RECOVERIES"})
    void oneBurstIsNoRate(Reading counter) {
        rise(counter, 0, Duration.ofSeconds(10));
        assertThat(rise(counter, 100_000, Duration.ofSeconds(20))).isEmpty();
        assertThat(rise(counter, 0, Duration.ofMinutes(2))).isEmpty();
    }

    @Test
    void aLinkThatLeavesASumAndReturnsIsNoRise() {
        Reading sum = Reading.NVLINK_SUMMED_REPLAYS;
        for (long link : List.of(0L, -4_000_000L, 4_000_000L)) {
            count += link;
            assertThat(rise(sum, 1, Duration.ofSeconds(50))).isEmpty();
        }
        rise(sum, 10_000, Duration.ofSeconds(40));
        node.only(Reason.NVLINK_ERROR, Severity.CRITICAL);
    }

    @ParameterizedTest
    @CsvSource({"NVLINK_DATALINK_CRC_ERRORS, 900", "NVLINK_DATA_CRC_ERRORS, 1", "NVLINK_REPLAYS, 9"})
    void aTrickleIsHealthy(Reading counter, long inTenSeconds) {
        assertThat(rise(counter, inTenSeconds, Duration.ofMinutes(5))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "NVLINK_FLIT_CRC_ERRORS, 1000, WARNING, 1",
        "NVLINK_DATALINK_CRC_ERRORS, 1000000, WARNING, 1",
        "NVLINK_REPLAYS, 10, WARNING, 1",
        "NVLINK_DATALINK_REPLAYS, 1000, CRITICAL, 1",
        "NVLINK_SUMMED_CRC_ERRORS, 1000, WARNING, 1",
        "NVLINK_SUMMED_REPLAYS, 1000, CRITICAL, 1",
        "NVLINK_SUMMED_RECOVERIES, 1, WARNING, 60",
        "NVLINK_SUCCESSFUL_RECOVERIES, 1, WARNING, 60",
        "NVLINK_DATALINK_RECOVERIES, 20, CRITICAL, 60",
        "NVLINK_FAILED_RECOVERIES, 1, CRITICAL, 60"
    })
    @Tag("slow")
    void aRateIsAFaultUntilItsWindowHasPassed(Reading counter, long inTenSeconds, Severity severity, int minutes) {
        rise(counter, inTenSeconds, Duration.ofSeconds(70));
        assertThat(node.only(Reason.NVLINK_ERROR, severity).pci())
                .isEqualTo(node.host.gpus().get(2));
        rise(counter, 0, Duration.ofMinutes(minutes));
        node.assertHealthy();
    }

    @Test
    void aRiseAcrossASilenceOrARestartOfTheSourceHasNoDate() {
        Reading counter = Reading.NVLINK_FAILED_RECOVERIES;
        rise(counter, 0, Duration.ofSeconds(10));
        node.source(Telemetry.State.UP, Duration.ZERO);
        assertThat(rise(counter, 1, Duration.ofSeconds(10))).isEmpty();
        node.source(Telemetry.State.UP, Duration.ofHours(2));
        assertThat(rise(counter, 1, Duration.ofSeconds(10))).isEmpty();
    }

    @Test
    void aFaultOutlastsARestartAndOneLookUntilTheRateHasBeenSeenAgain() {
        rise(Reading.NVLINK_REPLAYS, 1000, Duration.ofMinutes(2));
        node.restart();
        node.source(Telemetry.State.UP, Duration.ZERO);
        node.mode = Mode.ONCE;
        assertThat(node.standing()).hasSize(1);
        node.mode = Mode.CONTINUOUS;
        rise(Reading.NVLINK_REPLAYS, 0, Duration.ofSeconds(50));
        assertThat(node.standing()).hasSize(1);
        rise(Reading.NVLINK_REPLAYS, 0, Duration.ofSeconds(10));
        node.assertHealthy();
    }

    @Test
    void oneLookSaysThatItCannotSeeARate() {
        node.mode = Mode.ONCE;
        node.sample(Map.of(Reading.NVLINK_REPLAYS, count));
        assertThat(node.round()).containsEntry("nvlink-errors", new Outcome.Skipped("one look cannot see a rate"));
    }

    private List<Finding> rise(Reading counter, long inTenSeconds, Duration time) {
        return node.watch(time, () -> {
            count += inTenSeconds;
            node.sample(2, Presence.UP, Map.of(counter, count));
        });
    }
}

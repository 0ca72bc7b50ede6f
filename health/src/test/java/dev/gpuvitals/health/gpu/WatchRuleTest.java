package dev.gpuvitals.health.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Observation.Mode;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Watch;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The complaints of DCGM's health watches, in the forms of its {@code dcgm_errors.h}. */
@Tag("slow")
class WatchRuleTest {
    CheckBench node;

    @BeforeEach
    void layOut(@TempDir Path root) {
        node = new CheckBench(SimulatedHost.at(root).hostDriver().build());
        node.sample(Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            NVLINK_ERROR_CRITICAL          | Detected 1 datalink layer CRC error counter NvLink errors on GPU 3
            NVLINK_ERROR_CRITICAL          | Detected 7 datalink layer replay error counter NvLink errors on GPU 3
            NVLINK_ERROR_CRITICAL          | Detected 1 datalink layer recovery error counter NvLink errors on GPU 3
            NVLINK_ERROR_CRITICAL          | Detected 2 link recovery successful events counter NvLink errors on GPU 3
            NVLINK_ERROR_CRITICAL          | Detected 1 link recovery failed events counter NvLink errors on GPU 3
            NVLINK_ERROR_THRESHOLD         | Detected 4 nvlink_flit_crc_error_count_total NvLink errors on GPU 3
            NVLINK_EFFECTIVE_BER_THRESHOLD | Detected effective BER 0.00e+00 exceeds minimum threshold on GPU 3
            NVLINK_EFFECTIVE_BER_THRESHOLD | Detected effective BER 3.00e-15 exceeds minimum threshold on GPU 3
            NVLINK_SYMBOL_BER_THRESHOLD    | Detected symbol BER 1.50e-237 exceeds minimum threshold on GPU 3
            XID_ERROR                      | Detected XID 31 for GPU 3
            CONTAINED_ERROR                | contained error (triggered by XID 94: contained)
            CORRUPT_INFOROM                | corrupt InfoROM (triggered by XID 93: corrupt)
            THERMAL_VIOLATIONS             | thermal violations
            CLOCKS_EVENT_POWER             | clocks event due to power violation
            CLOCK_THROTTLE_POWER           | clock throttling due to power violation
            CLOCKS_EVENT_THERMAL           | clocks event due to thermal violation
            POWER_UNREADABLE               | Cannot reliably read the power usage
            IMEX_UNHEALTHY                 | IMEX daemon status is -3
            FABRIC_PROBE_STATE             | GPU 3: Fabric State is In Progress (2).
            RETIRED_PAGES_DBE_LIMIT        | An excess of 15 retired pages due to DBEs
            FIELD_VIOLATION                | Detected 16 Fabric Health: Route Unhealthy for GPU 3
            GPU_RECOVERY_DRAIN_P2P         | recovery action 3
            """)
    void theseAreHealthyOrLeftToOtherRules(String code, String message) {
        complain(code, message);
        assertThat(node.watch(Duration.ofMinutes(3), () -> {})).isEmpty();
        node.assertHealthy();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NVLINK_ERROR_CRITICAL      | Detected %d nvlink_replay_error_count_total NvLink errors | NVLINK_ERROR     | WARNING
            NVLINK_ERROR_CRITICAL      | Detected %d nvlink_rcv_err NvLink errors                  | NVLINK_ERROR     | WARNING
            NVLINK_ERROR_CRITICAL      | Detected %d nvlink_symbol_err NvLink errors               | NVLINK_ERROR     | CRITICAL
            NVLINK_CRC_ERROR_THRESHOLD | %d.5 nvlink_flit_crc_error_count_total NvLink errors      | NVLINK_ERROR     | WARNING
            PCI_REPLAY_RATE            | Detected more than 8 PCIe replays per minute : %d         | GPU_HEALTH_WATCH | WARNING
            """)
    void oneBurstIsHealthyAndAComplaintThatLastsIsNot(String code, String message, Reason reason, Severity severity) {
        Random counts = new Random(1);
        Runnable complain = () -> complain(code, message.formatted(1 + counts.nextInt(500)));
        for (int burst = 0; burst < 2; burst++) {
            assertThat(node.watch(Duration.ofSeconds(90), complain)).isEmpty();
            assertThat(node.watch(Duration.ofSeconds(10), () -> node.sample(Map.of())))
                    .isEmpty();
        }
        node.watch(Duration.ofSeconds(130), complain);
        node.only(reason, severity);

        node.restart();
        node.source(Telemetry.State.UP, Duration.ZERO);
        assertThat(node.standing())
                .as("while a new agent has not watched for long")
                .hasSize(1);
        node.watch(Duration.ofMinutes(3), () -> node.sample(3, Presence.UP, Map.of()));
        node.assertHealthy();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NVLINK_EFFECTIVE_BER_THRESHOLD | Detected effective BER 1.00e-05 exceeds    | NVLINK_ERROR     | WARNING
            NVLINK_SYMBOL_BER_THRESHOLD    | Detected symbol BER 2.00e-09 exceeds       | NVLINK_ERROR     | WARNING
            RETIRED_PAGES_LIMIT            | 63 or more retired pages                   | GPU_MEMORY_ERROR | CRITICAL
            FAULTY_MEMORY                  | Found 1 faulty memory elements             | GPU_MEMORY_ERROR | CRITICAL
            CORRUPT_INFOROM                | A corrupt InfoROM has been detected        | GPU_HEALTH_WATCH | WARNING
            UNCORRECTABLE_ROW_REMAP_LIMIT  | exceeded uncorrectable row remap limit     | GPU_HEALTH_WATCH | WARNING
            OF_A_LATER_RELEASE             | something new                              | GPU_HEALTH_WATCH | WARNING
            """)
    void theseAreFaultsAtOneLook(String code, String message, Reason reason, Severity severity) {
        node.mode = Mode.ONCE;
        complain(code, message);
        Finding finding = node.only(reason, severity);
        assertThat(finding.evidence()).containsExactly("ANY watch: " + message);
        assertThat(finding.action())
                .isEqualTo(reason == Reason.NVLINK_ERROR ? Action.RESET_GPU : Action.INSPECT_HARDWARE);
        node.sample(Map.of());
        node.assertHealthy();
    }

    private void complain(String code, String message) {
        node.sample(3, Presence.UP, Map.of(), new Watch("ANY", true, "DCGM_FR_" + code, message));
    }
}

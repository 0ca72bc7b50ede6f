package dev.gpuvitals.health.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.CheckBench;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryRuleTest {
    CheckBench node;

    @BeforeEach
    void layOut(@TempDir Path root) {
        node = new CheckBench(SimulatedHost.at(root).hostDriver().build());
        node.sample(Map.of());
    }

    @ParameterizedTest
    @CsvSource({
        "1, CRITICAL, --gpu-reset -i 0000:ca:00.0",
        "2, CRITICAL, reboot it",
        "3, WARNING, peer-to-peer",
        "4, CRITICAL, running ones may finish",
        "5, WARNING, restart nvidia-imex",
        "6, CRITICAL, reboot it",
        "7, CRITICAL, reboot it",
        "99, CRITICAL, --gpu-reset"
    })
    void anActionStandsUntilItIsNone(long action, Severity severity, String remedy) {
        node.sample(2, Presence.UP, Map.of(Reading.RECOVERY_ACTION, action));
        assertThat(node.only(Reason.GPU_XID_ERROR, severity).remedy()).contains(remedy);
        node.sample(Map.of(Reading.RECOVERY_ACTION, 0L));
        node.assertHealthy();
    }

    @Test
    void theUsersSeverityForXid154Applies() {
        node.xidSeverities = Map.of(154, Severity.WARNING);
        node.sample(2, Presence.UP, Map.of(Reading.RECOVERY_ACTION, 1L));
        node.only(Reason.GPU_XID_ERROR, Severity.WARNING);
    }
}

package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each of the five outages below the GPUs reaches a real API server, under the name of its root cause. */
class OutagesToClusterTest {
    private final ClusterNode node = new ClusterNode();

    @ParameterizedTest
    @CsvSource({
        "runtime-restart-loop,   GpuRuntimeUnhealthy, RuntimeRestartLoop",
        "runtime-config-ignored, GpuRuntimeUnhealthy, RuntimeConfigIgnored",
        "mount-not-shared,       GpuRuntimeUnhealthy, MountNotShared",
        "driver-mount-stale,     GpuDriverUnhealthy,  DriverMountStale",
        "validation-stalled,     GpuRuntimeUnhealthy, ValidationStalled"
    })
    void reachesTheNode(String outage, String condition, String reason) {
        try (Agent agent =
                Agent.demo(node.flags(), "--demo-fault=" + outage, "--demo-fault-after=0", "--runtime-grace=4s")) {
            agent.eventually(() -> assertThat(node.verdict(condition)).isEqualTo("True " + reason));

            agent.eventually(() -> assertThat(node.events()).anyMatch(event -> event.startsWith("Warning " + reason)));
            assertThat(node.verdict("GpuUnhealthy")).doesNotStartWith("True");
        }
    }
}

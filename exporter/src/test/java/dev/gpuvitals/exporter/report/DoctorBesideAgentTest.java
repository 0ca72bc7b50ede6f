package dev.gpuvitals.exporter.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.exporter.control.ControlServer;
import dev.gpuvitals.exporter.control.Controls;
import dev.gpuvitals.exporter.control.internal.PauseFile;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.Telemetry.State;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.operator.Stage;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The host's driver root holds the NVML double, whose trace shows whether {@code doctor} opened the driver. */
@SuppressWarnings("try") // A server only has to be open.
class DoctorBesideAgentTest {
    private SimulatedHost host;
    private NvmlDouble driver;
    private Path state;

    @BeforeEach
    void layOut(@TempDir Path folder) throws IOException {
        host = SimulatedHost.at(folder.resolve("host")).build();
        state = Files.createDirectories(folder.resolve("state"));
        Path libraries = host.root().resolve("run/nvidia/driver/usr/lib/x86_64-linux-gnu");
        host.files().remove("/run/nvidia/driver/usr/lib/x86_64-linux-gnu/libnvidia-ml.so.1");
        driver = NvmlDouble.build(libraries);
        driver.control("trace -1 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "nvml", "dcgm"})
    void judgesTheAgentsReadingsAndOpensNothing(String source) throws IOException {
        Telemetry.Gpu sick = new Telemetry.Gpu(
                0,
                "GPU-a",
                host.gpus().get(0),
                "H100",
                Telemetry.Presence.UP,
                Map.of(Reading.ROW_REMAP_FAILED, 1L),
                List.of());
        try (ControlServer agent = agent(new Telemetry(State.UP, "", Duration.ofHours(1), List.of(sick)))) {
            assertThat(doctor("--source", source).causes()).contains("GpuMemoryError");
        }
        assertThat(driver.calls(0)).isEmpty();
    }

    @Test
    void staysOffADriverThatTheAgentHasLetGoOf() throws IOException {
        try (ControlServer agent = agent(new Telemetry(State.RELEASED, "an upgrade", Duration.ZERO, List.of()))) {
            assertThat(driverCheck(doctor("--source", "nvml"))).contains("unknown", "an upgrade");
        }
        assertThat(driver.calls(0)).isEmpty();
    }

    @Test
    void aHangThatTheAgentHasNotRaisedIsNoFinding() throws IOException {
        try (ControlServer agent = agent(new Telemetry(State.DRIVER_HUNG, "slow", Duration.ofHours(1), List.of()))) {
            Ran ran = doctor();
            assertThat(ran.causes()).doesNotContain("DriverUnresponsive");
            assertThat(driverCheck(ran)).contains("unknown");
        }
    }

    @Test
    void anOlderAgentsPauseHoldsAndItsEndLetsDoctorLook() throws IOException {
        try (ControlServer agent = agent(null)) {
            new PauseFile(Optional.of(state)).write(Optional.of(Instant.now().plusSeconds(600)));
            assertThat(driverCheck(doctor())).contains("unknown", "paused");
            assertThat(driver.calls(0)).isEmpty();

            new PauseFile(Optional.of(state)).write(Optional.of(Instant.now().minusSeconds(1)));
            doctor();
            assertThat(driver.calls(0)).isNotEmpty();
        }
    }

    @Test
    void withNoAgentItStaysOffADriverThatTheOperatorIsReplacing() throws IOException {
        host.files().remove(OperatorState.DRIVER_CONTAINER_READY);
        host.files().touch(Stage.FOLDER, Instant.now());
        assertThat(driverCheck(doctor("--source", "nvml"))).contains("unknown", "not ready");
        assertThat(driver.calls(0)).isEmpty();
    }

    @Test
    void besideABlindAgentOnlyNvmlIsASecondOpinion() throws IOException {
        try (ControlServer agent = agent(new Telemetry(State.BLIND, "DCGM crashed", Duration.ZERO, List.of()))) {
            assertThat(driverCheck(doctor())).contains("DCGM crashed");
            assertThat(driver.calls(0)).isEmpty();
            doctor("--source", "nvml");
            assertThat(driver.calls(0)).isNotEmpty();
        }
    }

    private Ran doctor(Object... flags) {
        return Ran.command(
                new DoctorCommand(),
                Stream.concat(
                                Stream.of(
                                        "--host-root",
                                        host.root(),
                                        "--state-dir",
                                        state,
                                        "--runtime-grace",
                                        "0",
                                        "-o",
                                        "json"),
                                Stream.of(flags))
                        .toArray());
    }

    private static String driverCheck(Ran ran) throws IOException {
        return ran.json()
                .get("checks")
                .valueStream()
                .map(JsonNode::toString)
                .filter(check -> check.contains("driver-answers"))
                .findFirst()
                .orElseThrow();
    }

    /** With null, an agent that does not know the request. */
    private ControlServer agent(Telemetry readings) throws IOException {
        return ControlServer.start(state, new Controls() {
            @Override
            public Optional<Telemetry> telemetry() {
                return Optional.ofNullable(readings);
            }

            @Override
            public Answer clear(Optional<Reason> reason, Optional<PciAddress> gpu) {
                throw new AssertionError("doctor only reads");
            }

            @Override
            public Answer pause(Duration limit) {
                throw new AssertionError("doctor only reads");
            }

            @Override
            public Answer resume() {
                throw new AssertionError("doctor only reads");
            }
        });
    }
}

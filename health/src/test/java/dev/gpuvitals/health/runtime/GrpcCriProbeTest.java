package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.runtime.wire.RuntimeCondition;
import dev.gpuvitals.health.runtime.wire.RuntimeStatus;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.runtime.wire.VersionResponse;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.GrpcJavaServer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** cri-dockerd and the old API cannot be installed for tests, so a small server stands in for them. */
class GrpcCriProbeTest {
    private final AtomicBoolean ready = new AtomicBoolean(true);

    @ParameterizedTest
    @ValueSource(strings = {"runtime.v1.RuntimeService", "runtime.v1alpha2.RuntimeService"})
    void aShimWhoseDaemonIsDownIsNotReady(String service, @TempDir Path folder) throws Exception {
        Path socket = folder.resolve("cri.sock");
        var methods = Map.of(
                "Version", GrpcJavaServer.answering(request -> version().toByteArray()),
                "Status", GrpcJavaServer.answering(request -> status().toByteArray()));
        try (CriProbe probe = new GrpcCriProbe()) {
            assertThat(probe.ask(socket)).isEqualTo(new CriProbe.Silence(CriProbe.Cause.NO_SOCKET));
            GrpcJavaServer server = new GrpcJavaServer(socket, service, methods);
            try (server) {
                CriProbe.Answer answer = new CriProbe.Answer("docker", "24.0.7", Optional.empty());
                // A cold server on a busy machine may outlast one probe's deadline.
                await().atMost(ChildProcess.PATIENCE)
                        .until(() -> probe.ask(socket).equals(answer));
                ready.set(false);
                assertThat(probe.ask(socket)).isEqualTo(new CriProbe.Silence(CriProbe.Cause.NOT_READY));
            }
        }
    }

    private static VersionResponse version() {
        return VersionResponse.newBuilder()
                .setRuntimeName("docker")
                .setRuntimeVersion("24.0.7")
                .build();
    }

    private StatusResponse status() {
        return StatusResponse.newBuilder()
                .setStatus(RuntimeStatus.newBuilder()
                        .addConditions(RuntimeCondition.newBuilder().setType("NetworkReady"))
                        .addConditions(RuntimeCondition.newBuilder()
                                .setType("RuntimeReady")
                                .setStatus(ready.get())))
                .build();
    }
}

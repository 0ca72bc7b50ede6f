package dev.gpuvitals.health.rpc;

import static dev.gpuvitals.health.testing.ChildProcess.PATIENCE;
import static dev.gpuvitals.health.testing.GrpcJavaServer.answering;
import static dev.gpuvitals.health.testing.GrpcJavaServer.method;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuvitals.health.runtime.RealContainerd;
import dev.gpuvitals.health.runtime.wire.RuntimeServiceGrpc;
import dev.gpuvitals.health.runtime.wire.VersionRequest;
import dev.gpuvitals.health.testing.GrpcJavaServer;
import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The released channel, as grpc-java's stubs use it. */
@SuppressWarnings("deprecation")
class UnixChannelTest {
    private static final byte[] HELLO = {1, 2, 3};
    private static final Metadata.Key<byte[]> TOKEN = Metadata.Key.of("token-bin", Metadata.BINARY_BYTE_MARSHALLER);

    private GrpcJavaServer server;
    private UnixChannel unix;

    @BeforeEach
    void serve(@TempDir Path folder) throws IOException {
        Path socket = folder.resolve("s.sock");
        server = new GrpcJavaServer(
                socket,
                "test.Test",
                Map.of(
                        "Echo", answering(request -> request),
                        "Token",
                                (call, headers) ->
                                        answering(request -> headers.get(TOKEN)).startCall(call, headers),
                        "Hang", ServerCalls.asyncUnaryCall((request, answer) -> {}),
                        "Each",
                                ServerCalls.asyncServerStreamingCall((request, answer) -> {
                                    for (byte one : request) {
                                        answer.onNext(new byte[] {one});
                                    }
                                    answer.onCompleted();
                                })));
        unix = UnixChannel.open(socket, 100);
    }

    @AfterEach
    void stop() throws IOException {
        unix.close();
        server.close();
    }

    @Test
    void blockingCallsGetTheirRepliesAndStatuses() throws IOException {
        assertThat(call("Echo", HELLO, PATIENCE)).isEqualTo(HELLO);
        assertStatus(Status.Code.RESOURCE_EXHAUSTED, "Echo", new byte[101], PATIENCE);
        assertStatus(Status.Code.UNIMPLEMENTED, "Absent", HELLO, PATIENCE);
        assertStatus(Status.Code.DEADLINE_EXCEEDED, "Hang", HELLO, Duration.ofMillis(20));
        server.close();
        assertStatus(Status.Code.UNAVAILABLE, "Echo", HELLO, PATIENCE);
    }

    @Test
    void metadataGoesOutAndAStreamComesBack() {
        Metadata headers = new Metadata();
        headers.put(TOKEN, new byte[] {0, -1});
        var signed = ClientInterceptors.intercept(unix.channel(), MetadataUtils.newAttachHeadersInterceptor(headers));
        assertThat(ClientCalls.blockingUnaryCall(signed, method("test.Test/Token"), within(PATIENCE), HELLO))
                .containsExactly(0, -1);

        List<Byte> each = new ArrayList<>();
        ClientCalls.blockingServerStreamingCall(unix.channel(), method("test.Test/Each"), within(PATIENCE), HELLO)
                .forEachRemaining(message -> each.add(message[0]));
        assertThat(each).containsExactly((byte) 1, (byte) 2, (byte) 3);
    }

    @Test
    void closingCancelsACallInFlight() {
        Future<byte[]> reply = ClientCalls.futureUnaryCall(
                unix.channel().newCall(method("test.Test/Hang"), CallOptions.DEFAULT), HELLO);
        unix.close();

        assertThatThrownBy(() -> reply.get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .hasMessageContaining("CANCELLED");
    }

    @Test
    void theReleasedStubAsksARealRuntime(@TempDir Path root) throws IOException {
        try (RealContainerd containerd = RealContainerd.under(root);
                UnixChannel runtime = UnixChannel.open(containerd.socket(), 1000)) {
            containerd.start();
            assertThat(RuntimeServiceGrpc.newBlockingStub(runtime.channel())
                            .withDeadlineAfter(PATIENCE)
                            .version(VersionRequest.getDefaultInstance())
                            .getRuntimeName())
                    .isEqualTo("containerd");
        }
    }

    private void assertStatus(Status.Code code, String name, byte[] request, Duration time) {
        assertThatThrownBy(() -> call(name, request, time))
                .matches(failure -> Status.fromThrowable(failure).getCode() == code, code.name());
    }

    private byte[] call(String name, byte[] request, Duration time) {
        return ClientCalls.blockingUnaryCall(unix.channel(), method("test.Test/" + name), within(time), request);
    }

    private static CallOptions within(Duration time) {
        return CallOptions.DEFAULT.withDeadlineAfter(time);
    }
}

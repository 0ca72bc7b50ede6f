package dev.gpuvitals.health.rpc.internal;

import static dev.gpuvitals.health.testing.ChildProcess.PATIENCE;
import static dev.gpuvitals.health.testing.GrpcJavaServer.answering;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuvitals.health.rpc.internal.GrpcException.Code;
import dev.gpuvitals.health.testing.GrpcJavaServer;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client against grpc-java's server, and against sockets that nothing serves. */
class GrpcClientTest {
    private static final byte[] HELLO = {1, 2, 3};
    private static final Duration BRIEF = Duration.ofMillis(20);

    private Path socket;
    private GrpcClient client;
    private GrpcJavaServer server;
    private volatile Runnable duringCall = () -> {};

    @BeforeEach
    void prepare(@TempDir Path folder) {
        socket = folder.resolve("s.sock");
        client = GrpcClient.ofUnixSocket(socket, 8 << 20);
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        if (server != null) {
            server.close();
        }
    }

    @Test
    void megabytesCrossBothWaysOnOneConnection() throws IOException {
        serve();
        for (int length : new int[] {0, 16_379, 16_380, 6_000_000, 1, 2_000_000}) {
            byte[] bytes = new byte[length];
            new Random(length).nextBytes(bytes);
            assertThat(call("Echo", bytes, PATIENCE)).isEqualTo(bytes);
        }
    }

    @Test
    void headersOfAnyLengthArrive() throws IOException {
        serve();
        for (int length : new int[] {1, 126, 127, 128, 254, 255, 16_510, 16_511, 40_000}) {
            GrpcRequest request =
                    new GrpcRequest("test.Test/Token", Map.of("token", "t".repeat(length)), List.of(HELLO));
            assertThat(client.call(request, PATIENCE, GrpcReply::remaining)).isEqualTo(length);
        }
    }

    @Test
    void aStatusComesWithItsWordsAndSpoilsNoLaterCall() throws IOException {
        serve();
        assertStatus(Code.UNIMPLEMENTED, () -> call("Absent", HELLO, PATIENCE));
        assertThatThrownBy(() -> call("Refuse", HELLO, PATIENCE)).hasMessage("100% pas prêt\n");
        assertStatus(Code.RESOURCE_EXHAUSTED, () -> call("Echo", new byte[9 << 20], PATIENCE));
        assertStatus(Code.DEADLINE_EXCEEDED, () -> call("Hang", HELLO, BRIEF));
        assertThat(call("Echo", HELLO, PATIENCE)).isEqualTo(HELLO);
    }

    @Test
    void aRestartBetweenCallsGoesUnnoticed() throws IOException {
        for (int run = 0; run < 2; run++) {
            serve();
            assertThat(call("Echo", HELLO, PATIENCE)).isEqualTo(HELLO);
            server.close();
        }
        assertStatus(Code.UNAVAILABLE, () -> call("Echo", HELLO, PATIENCE));
    }

    @Test
    void aServerThatStopsInMidCallIsUnavailable() throws IOException {
        serve();
        duringCall = () -> {
            try {
                server.close();
            } catch (IOException stuck) {
                throw new AssertionError(stuck);
            }
        };

        // grpc-java cancels its calls if it gets the time to.
        assertThatExceptionOfType(GrpcException.class)
                .isThrownBy(() -> call("Hang", HELLO, PATIENCE))
                .matches(failure -> failure.code() == Code.UNAVAILABLE || failure.code() == Code.CANCELLED);
    }

    @Test
    void anInterruptIsNoStatusAndStaysSet() throws IOException {
        serve();
        duringCall = Thread.currentThread()::interrupt;

        assertThatThrownBy(() -> call("Hang", HELLO, PATIENCE)).isExactlyInstanceOf(InterruptedIOException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void noWayOfFailingKeepsADescriptor() throws IOException {
        long before = descriptors();
        for (int i = 0; i < 30; i++) {
            assertStatus(Code.UNAVAILABLE, () -> call("Echo", HELLO, PATIENCE));
            try (ServerSocketChannel frozen = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
                frozen.bind(UnixDomainSocketAddress.of(socket), 1);
                assertStatus(Code.DEADLINE_EXCEEDED, () -> call("Echo", HELLO, Duration.ofMillis(1)));
                assertStatus(Code.DEADLINE_EXCEEDED, () -> call("Echo", new byte[1 << 20], Duration.ZERO));
                // Its backlog is now full.
                assertStatus(Code.UNAVAILABLE, () -> call("Echo", HELLO, PATIENCE));
            }
            assertStatus(Code.UNAVAILABLE, () -> call("Echo", HELLO, PATIENCE));
            Files.delete(socket);
        }
        assertThat(descriptors()).isLessThan(before + 20);
    }

    @Test
    void aReplyThatCameInTimeIsTakenLate() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket));
            long past = System.nanoTime() - 1;
            try (Transport late = UnixTransport.connect(socket, past);
                    var peer = listener.accept()) {
                peer.write(ByteBuffer.wrap(new byte[] {7, 8}));

                assertThat(late.read()).isEqualTo(7);
                assertThatThrownBy(late::read).isInstanceOf(SocketTimeoutException.class);
            }
        }
    }

    private void serve() throws IOException {
        Metadata.Key<String> token = Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);
        Status refusal = Status.FAILED_PRECONDITION.withDescription("100% pas prêt\n");
        server = new GrpcJavaServer(
                socket,
                "test.Test",
                Map.of(
                        "Echo", answering(request -> request),
                        "Token",
                                (call, headers) -> answering(
                                                request -> headers.get(token).getBytes(US_ASCII))
                                        .startCall(call, headers),
                        "Refuse",
                                ServerCalls.asyncUnaryCall((request, answer) -> answer.onError(refusal.asException())),
                        "Hang", ServerCalls.asyncUnaryCall((request, answer) -> duringCall.run())),
                builder -> builder.maxInboundMessageSize(16 << 20).maxInboundMetadataSize(64 << 10));
    }

    private byte[] call(String method, byte[] message, Duration time) throws IOException {
        return client.call(GrpcRequest.of("test.Test/" + method, message), time, GrpcReply::readAllBytes);
    }

    private static void assertStatus(Code code, ThrowingCallable call) {
        assertThatExceptionOfType(GrpcException.class)
                .isThrownBy(call)
                .matches(failure -> failure.code() == code, code.name());
    }

    private static long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.count();
        }
    }
}

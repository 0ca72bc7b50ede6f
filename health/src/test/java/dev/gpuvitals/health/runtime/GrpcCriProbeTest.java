package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.runtime.wire.RuntimeCondition;
import dev.gpuvitals.health.runtime.wire.RuntimeServiceGrpc;
import dev.gpuvitals.health.runtime.wire.RuntimeStatus;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.runtime.wire.VersionResponse;
import dev.gpuvitals.health.testing.ChildProcess;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.stub.ServerCalls;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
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
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        Server server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .addService(ServerServiceDefinition.builder(service)
                        .addMethod(method(service, RuntimeServiceGrpc.getVersionMethod(), GrpcCriProbeTest::version))
                        .addMethod(method(service, RuntimeServiceGrpc.getStatusMethod(), this::status))
                        .build())
                .build();
        try (CriProbe probe = new GrpcCriProbe()) {
            assertThat(probe.ask(socket)).isEqualTo(new CriProbe.Silence(CriProbe.Cause.NO_SOCKET));
            server.start();
            CriProbe.Answer answer = new CriProbe.Answer("docker", "24.0.7", Optional.empty());
            await().atMost(ChildProcess.PATIENCE).until(() -> probe.ask(socket).equals(answer));
            ready.set(false);
            assertThat(probe.ask(socket)).isEqualTo(new CriProbe.Silence(CriProbe.Cause.NOT_READY));
        } finally {
            server.shutdownNow().awaitTermination();
            loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).get();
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

    private static <Q, R> ServerMethodDefinition<Q, R> method(
            String service, MethodDescriptor<Q, R> method, Supplier<R> reply) {
        return ServerMethodDefinition.create(
                method.toBuilder()
                        .setFullMethodName(service + "/" + method.getBareMethodName())
                        .build(),
                ServerCalls.asyncUnaryCall((request, out) -> {
                    out.onNext(reply.get());
                    out.onCompleted();
                }));
    }
}

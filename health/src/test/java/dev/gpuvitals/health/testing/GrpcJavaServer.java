package dev.gpuvitals.health.testing;

import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** grpc-java's server on a unix socket, for one service whose messages are plain bytes. */
public final class GrpcJavaServer implements AutoCloseable {
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Server server;
    private final Path socket;

    public GrpcJavaServer(Path socket, String service, Map<String, ServerCallHandler<byte[], byte[]>> methods)
            throws IOException {
        this(socket, service, methods, builder -> {});
    }

    public GrpcJavaServer(
            Path socket,
            String service,
            Map<String, ServerCallHandler<byte[], byte[]>> methods,
            Consumer<NettyServerBuilder> tuning)
            throws IOException {
        this.socket = socket;
        ServerServiceDefinition.Builder definition = ServerServiceDefinition.builder(service);
        methods.forEach((name, handler) -> definition.addMethod(method(service + "/" + name), handler));
        Files.createDirectories(socket.getParent());
        NettyServerBuilder builder = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .addService(definition.build());
        tuning.accept(builder);
        server = builder.build().start();
    }

    public static ServerCallHandler<byte[], byte[]> answering(UnaryOperator<byte[]> reply) {
        return ServerCalls.asyncUnaryCall((request, answer) -> {
            answer.onNext(reply.apply(request));
            answer.onCompleted();
        });
    }

    public static MethodDescriptor<byte[], byte[]> method(String fullName) {
        return MethodDescriptor.newBuilder(new Raw(), new Raw())
                .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
                .setFullMethodName(fullName)
                .build();
    }

    @Override
    public void close() throws IOException {
        if (!server.isShutdown()) {
            server.shutdownNow();
            if (!loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly(10, TimeUnit.SECONDS)) {
                throw new IOException("the server did not stop");
            }
            Files.deleteIfExists(socket);
        }
    }

    private static final class Raw implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException broken) {
                throw new UncheckedIOException(broken);
            }
        }
    }
}

package dev.gpuvitals.exporter.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * A gRPC server on a unix socket that answers as the kubelet does. Its replies are built from the API's own field
 * numbers, with the fields that the agent skips, so a slip in the agent's copy of the protocol shows.
 */
final class FakeKubelet implements AutoCloseable {
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Server server;
    private final Path socket;

    FakeKubelet(Path socket, byte[]... pods) throws IOException {
        this.socket = socket;
        byte[] reply = join(pods);
        MethodDescriptor<byte[], byte[]> list = MethodDescriptor.newBuilder(new Raw(), new Raw())
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName("v1.PodResourcesLister/List")
                .build();
        Files.createDirectories(socket.getParent());
        server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .addService(ServerServiceDefinition.builder("v1.PodResourcesLister")
                        .addMethod(list, ServerCalls.asyncUnaryCall((request, answer) -> {
                            answer.onNext(reply);
                            answer.onCompleted();
                        }))
                        .build())
                .build()
                .start();
    }

    /** A pod of namespace {@code ml} with one container, {@code main}, which has two pinned CPUs. */
    static byte[] pod(String name, byte[]... resources) {
        byte[] cpus = field(3, new byte[] {4, 5});
        return field(1, text(1, name), text(2, "ml"), field(3, text(1, "main"), join(resources), cpus));
    }

    static byte[] devices(String resource, String... ids) {
        byte[] topology = field(3, field(1, new byte[] {8, 1}));
        return field(
                2,
                text(1, resource),
                join(Arrays.stream(ids).map(id -> text(2, id)).toArray(byte[][]::new)),
                topology);
    }

    static byte[] claim(String driver) {
        byte[] cdi = field(1, text(1, "k8s.gpu.nvidia.com/claim=x"));
        return field(
                5,
                text(2, "my-claim"),
                text(3, "ml"),
                field(4, cdi, text(2, driver), text(3, "node"), text(4, "gpu-0")));
    }

    @Override
    public void close() throws IOException {
        server.shutdownNow();
        if (!loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly(10, TimeUnit.SECONDS)) {
            throw new IOException("the server did not stop");
        }
        Files.deleteIfExists(socket);
    }

    private static byte[] text(int number, String value) {
        return field(number, value.getBytes(UTF_8));
    }

    private static byte[] field(int number, byte[]... parts) {
        byte[] content = join(parts);
        byte[] field = new byte[CodedOutputStream.computeByteArraySize(number, content)];
        try {
            CodedOutputStream.newInstance(field).writeByteArray(number, content);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return field;
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    private static final class Raw implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            return new byte[0];
        }
    }
}

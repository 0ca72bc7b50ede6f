package dev.gpuvitals.health.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Channel;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.buffer.UnpooledByteBufAllocator;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A gRPC channel to a unix socket. All channels share one daemon thread, made on first use, which also runs their
 * callbacks: use blocking stubs with a deadline.
 *
 * <p>After a failed call, close the channel and open another. One that is kept backs off, and goes on failing for up
 * to two minutes after its server is back.
 */
public final class UnixChannel implements AutoCloseable {
    /** {@code sun_path} holds 108 bytes, of which the JDK uses 106. */
    private static final int MAX_ADDRESS_BYTES = 106;

    private final ManagedChannel channel;
    private final @Nullable Path shortcut;

    private UnixChannel(ManagedChannel channel, @Nullable Path shortcut) {
        this.channel = channel;
        this.shortcut = shortcut;
    }

    /**
     * Prepares a channel, which connects at its first call.
     *
     * @param socket as {@code HostRoot.resolve} gives it; it is not canonicalised, so {@code /proc/1/root} works
     * @param maxReplyBytes a longer reply fails with {@code RESOURCE_EXHAUSTED}
     */
    public static UnixChannel open(Path socket, int maxReplyBytes) throws IOException {
        Path shortcut = socket.toString().getBytes(UTF_8).length > MAX_ADDRESS_BYTES ? shortcutTo(socket) : null;
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        UnixDomainSocketAddress.of(shortcut == null ? socket : shortcut),
                        InsecureChannelCredentials.create())
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(Loop.GROUP)
                .withOption(ChannelOption.ALLOCATOR, Loop.BUFFERS)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .directExecutor()
                .offloadExecutor(Runnable::run)
                .disableRetry()
                .maxInboundMessageSize(maxReplyBytes)
                .build();
        return new UnixChannel(channel, shortcut);
    }

    public Channel channel() {
        return channel;
    }

    /** Cancels calls in flight and returns at once. */
    @Override
    public void close() {
        channel.shutdownNow();
        if (shortcut != null) {
            try {
                Files.deleteIfExists(shortcut);
                Files.deleteIfExists(shortcut.getParent());
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    /** The length limit is on the name given to {@code connect}, which follows symlinks. */
    private static Path shortcutTo(Path socket) throws IOException {
        Path folder = Files.createTempDirectory("gpu-vitals");
        return Files.createSymbolicLink(folder.resolve("s"), socket.toAbsolutePath());
    }

    /** The JDK's own unix sockets need no native library unpacked, and unpooled buffers reserve no arena. */
    private static final class Loop {
        static final EventLoopGroup GROUP =
                new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());
        static final UnpooledByteBufAllocator BUFFERS = new UnpooledByteBufAllocator(false);
    }
}

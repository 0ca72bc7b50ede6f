package dev.gpuvitals.health.rpc;

import dev.gpuvitals.health.host.ShortPath;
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
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * A gRPC channel to a unix socket. All channels share one daemon thread, made on first use, which also runs their
 * callbacks: use blocking stubs with a deadline.
 *
 * <p>After a failed call, close the channel and open another. One that is kept backs off, and goes on failing for up
 * to two minutes after its server is back.
 */
public final class UnixChannel implements AutoCloseable {
    private final ManagedChannel channel;
    private final ShortPath address;

    private UnixChannel(ManagedChannel channel, ShortPath address) {
        this.channel = channel;
        this.address = address;
    }

    /**
     * Prepares a channel, which connects at its first call.
     *
     * @param socket as {@code HostRoot.resolve} gives it; it is not canonicalised, so {@code /proc/1/root} works
     * @param maxReplyBytes a longer reply fails with {@code RESOURCE_EXHAUSTED}
     */
    public static UnixChannel open(Path socket, int maxReplyBytes) throws IOException {
        ShortPath address = ShortPath.to(socket);
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        UnixDomainSocketAddress.of(address.path()), InsecureChannelCredentials.create())
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(Loop.GROUP)
                .withOption(ChannelOption.ALLOCATOR, Loop.BUFFERS)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .directExecutor()
                .offloadExecutor(Runnable::run)
                .disableRetry()
                // A fixed window spares the pings that measure bandwidth, and 30 days turns the idle timer off.
                .flowControlWindow(NettyChannelBuilder.DEFAULT_FLOW_CONTROL_WINDOW)
                .idleTimeout(30, TimeUnit.DAYS)
                .maxInboundMessageSize(maxReplyBytes)
                .build();
        return new UnixChannel(channel, address);
    }

    public Channel channel() {
        return channel;
    }

    /** Cancels calls in flight and returns at once. */
    @Override
    public void close() {
        channel.shutdownNow();
        try {
            address.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The JDK's own unix sockets need no native library unpacked, and unpooled buffers reserve no arena. */
    private static final class Loop {
        static final EventLoopGroup GROUP =
                new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());
        static final UnpooledByteBufAllocator BUFFERS = new UnpooledByteBufAllocator(false);
    }
}

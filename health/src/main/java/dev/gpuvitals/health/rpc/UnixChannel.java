package dev.gpuvitals.health.rpc;

import dev.gpuvitals.health.rpc.internal.GrpcClient;
import dev.gpuvitals.health.thread.internal.Runner;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A gRPC channel to a unix socket. Each call has a connection and a daemon thread of its own. A call's requests are sent
 * together once the last is given, so a method that streams both ways cannot hold a conversation.
 *
 * @deprecated The agent no longer uses grpc-java. Make a channel with one of its transports.
 */
@Deprecated
public final class UnixChannel implements AutoCloseable {
    private final Context.CancellableContext lifetime = Context.ROOT.withCancellation();
    private final Channel channel;

    private UnixChannel(Path socket, int maxReplyBytes, Runner runner) {
        channel = new Channel() {
            @Override
            public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
                GrpcClient client = GrpcClient.ofUnixSocket(socket, maxReplyBytes);
                return new UnixChannelCall<>(client, method, options, lifetime, runner);
            }

            @Override
            public String authority() {
                return "localhost";
            }
        };
    }

    /**
     * Prepares a channel, which connects at each call.
     *
     * @param socket as {@code HostRoot.resolve} gives it; it is not canonicalised, so {@code /proc/1/root} works
     * @param maxReplyBytes a longer reply fails with {@code RESOURCE_EXHAUSTED}
     */
    public static UnixChannel open(Path socket, int maxReplyBytes) throws IOException {
        return new UnixChannel(socket, maxReplyBytes, new Runner());
    }

    public Channel channel() {
        return channel;
    }

    /** Cancels calls in flight and returns at once. */
    @Override
    public void close() {
        lifetime.close();
    }
}

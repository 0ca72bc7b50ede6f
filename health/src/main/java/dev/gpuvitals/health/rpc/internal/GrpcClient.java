package dev.gpuvitals.health.rpc.internal;

import dev.gpuvitals.health.rpc.internal.GrpcException.Code;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Calls one server, on the caller's thread; one thread at a time uses it. It connects at the first call, keeps the
 * connection while that is sound, and never backs off.
 *
 * <p>A call throws {@link GrpcException} if the server or the way to it fails. Any other {@link IOException} is on our
 * side, such as an interrupt or a lack of descriptors, and says nothing about the server.
 */
public final class GrpcClient implements AutoCloseable {
    private final Transport.Connector server;
    private final String scheme;
    private final String authority;
    private final int maxReplyBytes;
    private @Nullable Http2Connection connection;

    /** A message of a reply that is longer than the limit fails with {@code RESOURCE_EXHAUSTED}, unread. */
    public GrpcClient(Transport.Connector server, String scheme, String authority, int maxReplyBytes) {
        this.server = server;
        this.scheme = scheme;
        this.authority = authority;
        this.maxReplyBytes = maxReplyBytes;
    }

    public static GrpcClient ofUnixSocket(Path socket, int maxReplyBytes) {
        return new GrpcClient(deadline -> UnixTransport.connect(socket, deadline), "http", "localhost", maxReplyBytes);
    }

    /** Makes a call that has one message in reply. The time covers connecting, and reading that message. */
    public <T> T call(GrpcRequest request, Duration time, Parser<T> parser) throws IOException {
        try {
            GrpcReply reply = start(request, time);
            if (!reply.nextMessage()) {
                throw new GrpcException(Code.INTERNAL, "the reply has no message");
            }
            T value = parse(reply, parser);
            if (reply.nextMessage()) {
                throw new GrpcException(Code.INTERNAL, "the reply has more than one message");
            }
            return value;
        } finally {
            closeIfSpent();
        }
    }

    /**
     * Sends a request and waits for the reply to begin. A server may have closed a kept connection for being old or idle,
     * or may have restarted, so the request is then sent once more on a new one: it must be safe to repeat.
     */
    public GrpcReply start(GrpcRequest request, Duration time) throws IOException {
        long deadline = System.nanoTime() + time.toNanos();
        closeIfSpent();
        Http2Connection kept = connection;
        if (kept != null) {
            try {
                return send(kept, request, deadline);
            } catch (GrpcException failure) {
                if (failure.code() != Code.UNAVAILABLE || kept.hasReplyBegun()) {
                    throw failure;
                }
                close();
            }
        }
        try {
            connection = new Http2Connection(server.connect(deadline));
        } catch (ConnectException | SocketTimeoutException absent) {
            throw GrpcException.of(absent);
        }
        return send(connection, request, deadline);
    }

    /** Drops the connection, which cancels a call that has not ended. The client may be used again. */
    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }

    private void closeIfSpent() {
        if (connection != null && !connection.isReusable()) {
            close();
        }
    }

    /** It sends no {@code grpc-timeout}: a call that runs out of time closes its connection, which cancels it too. */
    private GrpcReply send(Http2Connection over, GrpcRequest request, long deadline) throws IOException {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put(":method", "POST");
        fields.put(":scheme", scheme);
        fields.put(":path", "/" + request.method());
        fields.put(":authority", authority);
        fields.put("content-type", "application/grpc");
        fields.put("te", "trailers");
        fields.put("user-agent", "gpu-vitals");
        request.metadata().forEach(fields::putIfAbsent);
        return new GrpcReply(
                over, over.request(fields, request.body(), deadline), request.isCompressed(), maxReplyBytes);
    }

    private static <T> T parse(GrpcReply message, Parser<T> parser) throws IOException {
        try {
            return parser.parse(message);
        } catch (GrpcException | InterruptedIOException fromTheConnection) {
            throw fromTheConnection;
        } catch (IOException malformed) {
            throw new GrpcException(Code.INTERNAL, malformed);
        }
    }

    /** Reads a message, or as much of it as it needs. */
    public interface Parser<T> {
        T parse(GrpcReply message) throws IOException;
    }
}

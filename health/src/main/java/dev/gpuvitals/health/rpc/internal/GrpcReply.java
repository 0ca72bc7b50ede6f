package dev.gpuvitals.health.rpc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.input.internal.BulkInput;
import dev.gpuvitals.health.rpc.internal.GrpcException.Code;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.Map;

/** The messages of one reply. After {@link #nextMessage} it is the stream of that message, read straight off the wire. */
public final class GrpcReply extends BulkInput {
    private static final String STATUS = "grpc-status";

    private final Http2Connection connection;
    private final Map<String, String> headers;
    private final boolean mayBeCompressed;
    private final int maxMessageBytes;
    private final byte[] prefix = new byte[GrpcRequest.PREFIX_BYTES];
    private int unread;

    GrpcReply(Http2Connection connection, Map<String, String> headers, boolean mayBeCompressed, int maxMessageBytes)
            throws GrpcException {
        this.connection = connection;
        this.headers = headers;
        this.mayBeCompressed = mayBeCompressed;
        this.maxMessageBytes = maxMessageBytes;
        String status = headers.getOrDefault(":status", "");
        boolean grpc =
                status.equals("200") && headers.getOrDefault("content-type", "").startsWith("application/grpc");
        if (!grpc && !headers.containsKey(STATUS)) {
            throw new GrpcException(Code.ofHttpStatus(status), "the reply is not gRPC, and has HTTP status " + status);
        }
    }

    public Map<String, String> headers() {
        return headers;
    }

    /** Empty until the reply has ended. */
    public Map<String, String> trailers() {
        return connection.trailers();
    }

    /** Skips the rest of this message. False if the reply ends well instead; if it ends badly, its status is thrown. */
    public boolean nextMessage() throws IOException {
        skipNBytes(unread);
        if (connection.read(prefix, 0, 1) < 0) {
            throwStatus();
            return false;
        }
        unread = prefix.length - 1;
        readNBytes(prefix, 1, unread);
        long length = Integer.toUnsignedLong(ByteBuffer.wrap(prefix).getInt(1));
        if (prefix[0] != 0 && !mayBeCompressed) {
            throw new GrpcException(Code.INTERNAL, "the reply is compressed, which was not asked for");
        } else if (length > maxMessageBytes) {
            throw new GrpcException(
                    Code.RESOURCE_EXHAUSTED,
                    "the reply of " + length + " bytes exceeds maximum size " + maxMessageBytes);
        }
        unread = (int) length;
        return true;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0 || unread == 0) {
            return length == 0 ? 0 : -1;
        }
        int count = connection.read(into, offset, Math.min(length, unread));
        if (count < 0) {
            throwStatus();
            throw new GrpcException(Code.INTERNAL, "the reply ends in the middle of a message");
        }
        unread -= count;
        return count;
    }

    /** How much of the message is left. */
    public int remaining() {
        return unread;
    }

    private void throwStatus() throws GrpcException {
        String number = trailers().get(STATUS);
        if (number == null) {
            throw new GrpcException(Code.INTERNAL, "the reply ends with no status");
        }
        Code code = Code.ofNumber(number);
        if (code != Code.OK) {
            throw new GrpcException(code, percentDecoded(trailers().getOrDefault("grpc-message", code.name())));
        }
    }

    private static String percentDecoded(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException badEscape) {
            return text;
        }
    }
}

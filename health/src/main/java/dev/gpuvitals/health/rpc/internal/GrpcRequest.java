package dev.gpuvitals.health.rpc.internal;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/**
 * What one call sends.
 *
 * @param method as {@code package.Service/Method}
 * @param metadata with names in lower case. If it has {@link #ENCODING}, the messages are already so compressed, and the
 *     server may compress its own in the same way: they are handed over as they come
 */
public record GrpcRequest(String method, Map<String, String> metadata, List<byte[]> messages) {
    public static final String ENCODING = "grpc-encoding";

    /** Before each message: whether it is compressed, and its length. */
    static final int PREFIX_BYTES = 5;

    public static GrpcRequest of(String method, byte[] message) {
        return new GrpcRequest(method, Map.of(), List.of(message));
    }

    boolean isCompressed() {
        return metadata.containsKey(ENCODING);
    }

    byte[] body() {
        int length = 0;
        for (byte[] message : messages) {
            length += PREFIX_BYTES + message.length;
        }
        ByteBuffer body = ByteBuffer.allocate(length);
        for (byte[] message : messages) {
            body.put((byte) (isCompressed() ? 1 : 0)).putInt(message.length).put(message);
        }
        return body.array();
    }
}

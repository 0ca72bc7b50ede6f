package dev.gpuvitals.health.rpc.internal;

import io.grpc.netty.shaded.io.netty.buffer.ByteBuf;
import io.grpc.netty.shaded.io.netty.buffer.ByteBufUtil;
import io.grpc.netty.shaded.io.netty.buffer.Unpooled;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2Exception;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2HeadersEncoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.IntSupplier;

/** A connection whose server's side is written beforehand, and which then ends. Netty's encoder makes its HPACK. */
final class ScriptedServer extends Transport {
    static final String[] GRPC = {":status", "200", "content-type", "application/grpc"};

    private final DefaultHttp2HeadersEncoder hpack =
            new DefaultHttp2HeadersEncoder(Http2HeadersEncoder.NEVER_SENSITIVE, true, 16, 4);
    private final ByteArrayOutputStream script = new ByteArrayOutputStream();
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private ByteArrayInputStream unread;

    IntSupplier readSizes = () -> Integer.MAX_VALUE;
    boolean refusesWrites;
    boolean closed;

    static ScriptedServer greeting() {
        return new ScriptedServer().frame(4, 0, 0, new byte[0]);
    }

    /** A client that gets these connections in turn. */
    static GrpcClient clientOf(ScriptedServer... connections) {
        Queue<ScriptedServer> left = new ArrayDeque<>(List.of(connections));
        return new GrpcClient(deadline -> left.remove(), "http", "localhost", 1 << 20);
    }

    static byte[] call(GrpcClient client, byte[] request) throws IOException {
        return client.call(GrpcRequest.of("a.B/C", request), Duration.ofMinutes(1), GrpcReply::readAllBytes);
    }

    static byte[] message(byte[] content) {
        return ByteBuffer.allocate(5 + content.length)
                .put((byte) 0)
                .putInt(content.length)
                .put(content)
                .array();
    }

    static byte[] ints(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * values.length);
        bytes.asIntBuffer().put(values);
        return bytes.array();
    }

    ScriptedServer raw(byte[] bytes) {
        script.writeBytes(bytes);
        return this;
    }

    ScriptedServer frame(int type, int flags, int stream, byte[] payload) {
        return raw(ints(payload.length << 8 | type))
                .raw(new byte[] {(byte) flags})
                .raw(ints(stream))
                .raw(payload);
    }

    ScriptedServer headers(int stream, String... fields) {
        return frame(1, 4, stream, block(fields));
    }

    ScriptedServer trailers(int stream, String... fields) {
        return frame(1, 5, stream, block(fields));
    }

    ScriptedServer reply(int stream, byte[] content) {
        return headers(stream, GRPC).frame(0, 0, stream, message(content)).trailers(stream, "grpc-status", "0");
    }

    byte[] block(String... fields) {
        DefaultHttp2Headers headers = new DefaultHttp2Headers(false);
        for (int i = 0; i < fields.length; i += 2) {
            headers.add(fields[i], fields[i + 1]);
        }
        ByteBuf block = Unpooled.buffer();
        try {
            hpack.encodeHeaders(1, headers, block);
        } catch (Http2Exception impossible) {
            throw new AssertionError(impossible);
        }
        return ByteBufUtil.getBytes(block);
    }

    byte[] script() {
        return script.toByteArray();
    }

    /** The client's frames of one type. */
    List<Sent> sent(int type) {
        List<Sent> frames = new ArrayList<>();
        for (ByteBuffer all = ByteBuffer.wrap(received.toByteArray()).position(24); all.hasRemaining(); ) {
            int lengthAndType = all.getInt();
            Sent frame = new Sent(all.get(), all.getInt(), all.slice(all.position(), lengthAndType >>> 8));
            all.position(all.position() + frame.payload().remaining());
            if ((lengthAndType & 0xff) == type) {
                frames.add(frame);
            }
        }
        return frames;
    }

    @Override
    public void setDeadline(long deadline) {}

    @Override
    public void write(byte[] bytes) throws IOException {
        if (refusesWrites) {
            throw new IOException("Broken pipe");
        }
        received.writeBytes(bytes);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (unread == null) {
            unread = new ByteArrayInputStream(script());
        }
        return unread.read(into, offset, Math.min(length, readSizes.getAsInt()));
    }

    @Override
    public void close() {
        closed = true;
    }

    record Sent(int flags, int stream, ByteBuffer payload) {}
}

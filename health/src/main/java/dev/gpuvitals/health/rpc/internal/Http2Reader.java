package dev.gpuvitals.health.rpc.internal;

import io.undertow.protocols.http2.HpackDecoder;
import io.undertow.protocols.http2.HpackException;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a server's frames. It takes off padding, joins and decodes header blocks, and skips what needs no action. */
final class Http2Reader {
    static final int MAX_HEADER_BYTES = 64 << 10;

    private static final int PREFIX_BYTES = 9;

    private final InputStream in;
    private final HpackDecoder hpack = new HpackDecoder();
    private final ByteBuffer payload = ByteBuffer.allocate(Http2Frame.MAX_PAYLOAD_BYTES);
    private boolean greeted;
    private int type;
    private int flags;
    private int stream;

    Http2Reader(InputStream in) {
        this.in = new BufferedInputStream(in);
    }

    /** Throws {@link ProtocolException} for what is not HTTP/2, and is of no use after any failure. */
    Http2Frame next() throws IOException {
        Http2Frame frame = null;
        while (frame == null) {
            load();
            frame = decode();
        }
        return frame;
    }

    private @Nullable Http2Frame decode() throws IOException {
        int length = payload.remaining();
        switch (type) {
            case Http2Frame.DATA -> {
                require(stream != 0);
                unpad();
                return new Http2Frame.Data(stream, payload, length, has(Http2Frame.END_STREAM));
            }
            case Http2Frame.HEADERS -> {
                require(stream != 0);
                return headers();
            }
            case Http2Frame.RST_STREAM -> {
                require(stream != 0 && length == 4);
                return new Http2Frame.Reset(stream, payload.getInt());
            }
            case Http2Frame.SETTINGS -> {
                require(stream == 0 && length % 6 == 0);
                return has(Http2Frame.ACK) ? null : settings();
            }
            case Http2Frame.PING -> {
                require(stream == 0 && length == 8);
                return has(Http2Frame.ACK) ? null : new Http2Frame.Ping(payload.getLong());
            }
            case Http2Frame.GOAWAY -> {
                require(stream == 0 && length >= 8);
                return new Http2Frame.GoAway(payload.getInt() & Integer.MAX_VALUE, payload.getInt());
            }
            case Http2Frame.WINDOW_UPDATE -> {
                require(length == 4);
                return new Http2Frame.WindowUpdate(stream, payload.getInt() & Integer.MAX_VALUE);
            }
            default -> {
                require(type != Http2Frame.PUSH_PROMISE && type != Http2Frame.CONTINUATION);
                return null;
            }
        }
    }

    private Http2Frame settings() throws ProtocolException {
        int window = -1;
        while (payload.hasRemaining()) {
            short name = payload.getShort();
            int value = payload.getInt();
            if (name == Http2Frame.INITIAL_WINDOW_SIZE) {
                require(value >= 0);
                window = value;
            }
        }
        return new Http2Frame.Settings(window);
    }

    private Http2Frame headers() throws IOException {
        int owner = stream;
        boolean last = has(Http2Frame.END_STREAM);
        unpad();
        if (has(Http2Frame.PRIORITY)) {
            require(payload.remaining() >= 5);
            payload.position(payload.position() + 5);
        }
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        block.write(payload.array(), payload.position(), payload.remaining());
        while (!has(Http2Frame.END_HEADERS)) {
            load();
            require(type == Http2Frame.CONTINUATION && stream == owner);
            block.write(payload.array(), 0, payload.remaining());
            if (block.size() > MAX_HEADER_BYTES) {
                throw new ProtocolException("the reply's headers are larger than " + (MAX_HEADER_BYTES >> 10) + " KiB");
            }
        }
        return new Http2Frame.Headers(owner, fields(ByteBuffer.wrap(block.toByteArray())), last);
    }

    private Map<String, String> fields(ByteBuffer block) throws ProtocolException {
        Map<String, String> fields = new HashMap<>();
        hpack.setHeaderEmitter((name, value, neverIndex) -> fields.put(name.toString(), value));
        try {
            hpack.decode(block, false);
        } catch (HpackException | RuntimeException malformed) {
            // The decoder meets some bad indexes with an unchecked exception.
            throw new ProtocolException("the reply's headers cannot be decoded");
        }
        require(!block.hasRemaining());
        return fields;
    }

    private void unpad() throws ProtocolException {
        if (has(Http2Frame.PADDED)) {
            require(payload.hasRemaining());
            int padding = payload.get() & 0xff;
            require(padding <= payload.remaining());
            payload.limit(payload.limit() - padding);
        }
    }

    private void load() throws IOException {
        fill(PREFIX_BYTES);
        int lengthAndType = payload.getInt();
        type = lengthAndType & 0xff;
        flags = payload.get();
        stream = payload.getInt() & Integer.MAX_VALUE;
        if (!greeted && type != Http2Frame.SETTINGS) {
            throw new ProtocolException("the server does not speak HTTP/2");
        }
        greeted = true;
        require(lengthAndType >>> 8 <= Http2Frame.MAX_PAYLOAD_BYTES);
        fill(lengthAndType >>> 8);
    }

    private void fill(int length) throws IOException {
        if (in.readNBytes(payload.array(), 0, length) < length) {
            throw new EOFException("the server closed the connection");
        }
        payload.clear().limit(length);
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private void require(boolean sound) throws ProtocolException {
        if (!sound) {
            throw new ProtocolException("the server sent a malformed HTTP/2 frame of type " + type);
        }
    }
}

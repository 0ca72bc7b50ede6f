package dev.gpuvitals.health.rpc.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Map;

/** Gathers a client's frames, so that those of one request go in one write. */
final class Http2Writer {
    /** HPACK: our table is empty. It is true whatever size the server allows, so that setting needs no heed. */
    private static final int TABLE_SIZE_ZERO = 0x20;

    /** HPACK: a name and a value follow as text, and no proxy may put them in a table. */
    private static final int LITERAL_NEVER_INDEXED = 0x10;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    void preface(int streamWindow) {
        out.writeBytes("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
        ByteBuffer settings = ByteBuffer.allocate(12);
        settings.putShort(Http2Frame.ENABLE_PUSH).putInt(0);
        settings.putShort(Http2Frame.INITIAL_WINDOW_SIZE).putInt(streamWindow);
        frame(Http2Frame.SETTINGS, 0, 0, settings.array());
    }

    void acceptSettings() {
        frame(Http2Frame.SETTINGS, Http2Frame.ACK, 0, new byte[0]);
    }

    void answerPing(long token) {
        frame(
                Http2Frame.PING,
                Http2Frame.ACK,
                0,
                ByteBuffer.allocate(8).putLong(token).array());
    }

    void windowUpdate(int stream, int bytes) {
        frame(
                Http2Frame.WINDOW_UPDATE,
                0,
                stream,
                ByteBuffer.allocate(4).putInt(bytes).array());
    }

    void headers(int stream, Map<String, String> fields) {
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        encoded.write(TABLE_SIZE_ZERO);
        fields.forEach((name, value) -> {
            encoded.write(LITERAL_NEVER_INDEXED);
            text(encoded, name);
            text(encoded, value);
        });
        byte[] block = encoded.toByteArray();
        for (int at = 0; at < block.length; at += Http2Frame.MAX_PAYLOAD_BYTES) {
            int length = Math.min(block.length - at, Http2Frame.MAX_PAYLOAD_BYTES);
            int flags = at + length == block.length ? Http2Frame.END_HEADERS : 0;
            frame(at == 0 ? Http2Frame.HEADERS : Http2Frame.CONTINUATION, flags, stream, block, at, length);
        }
    }

    /** The part that reaches the body's end also ends the stream. */
    void data(int stream, byte[] body, int at, int length) {
        frame(Http2Frame.DATA, at + length == body.length ? Http2Frame.END_STREAM : 0, stream, body, at, length);
    }

    int size() {
        return out.size();
    }

    /** Gives what has been gathered, and forgets it. */
    byte[] take() {
        byte[] bytes = out.toByteArray();
        out.reset();
        return bytes;
    }

    private void frame(int type, int flags, int stream, byte[] payload) {
        frame(type, flags, stream, payload, 0, payload.length);
    }

    private void frame(int type, int flags, int stream, byte[] payload, int at, int length) {
        ByteBuffer prefix = ByteBuffer.allocate(9);
        out.writeBytes(prefix.putInt(length << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .array());
        out.write(payload, at, length);
    }

    /** RFC 7541, 5.1: a length from 127 on goes on in groups of seven bits, the lowest first. */
    private static void text(ByteArrayOutputStream block, String text) {
        byte[] bytes = text.getBytes(US_ASCII);
        int rest = bytes.length;
        if (rest >= 0x7f) {
            block.write(0x7f);
            for (rest -= 0x7f; rest >= 0x80; rest >>>= 7) {
                block.write(rest | 0x80);
            }
        }
        block.write(rest);
        block.writeBytes(bytes);
    }
}

package dev.gpuvitals.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * An answer.
 *
 * @param body its remaining bytes are sent without a copy; its position and limit stay as they are
 * @param onDone runs once, on the I/O thread, when the body has been sent or the client has gone
 * @param content if present, it is sent in place of {@code body}
 */
public record Reply(
        int status,
        String contentType,
        Map<String, String> headers,
        ByteBuffer body,
        Runnable onDone,
        Optional<Content> content) {
    private static final String ENCODING = "Content-Encoding";

    public Reply(int status, String contentType, Map<String, String> headers, ByteBuffer body, Runnable onDone) {
        this(status, contentType, headers, body, onDone, Optional.empty());
    }

    /** Status 200 with a body that is made while it is sent, and so never held whole. One is sent at a time. */
    public static Reply streamed(String contentType, Content content, Runnable onDone) {
        return new Reply(200, contentType, Map.of(), ByteBuffer.allocate(0), onDone, Optional.of(content));
    }

    public static Reply of(int status, String contentType, byte[] body) {
        return new Reply(status, contentType, Map.of(), ByteBuffer.wrap(body), () -> {});
    }

    public static Reply text(int status, String text) {
        return of(status, "text/plain; charset=utf-8", text.getBytes(UTF_8));
    }

    /** Status 200 from a buffer that other replies may share. A slow client holds it up to the write time-out. */
    public static Reply shared(String contentType, ByteBuffer body, Runnable onDone) {
        return new Reply(200, contentType, Map.of(), body, onDone);
    }

    /** Says that the body is already compressed. */
    public Reply gzipped() {
        return withHeader(ENCODING, "gzip");
    }

    public Reply withHeader(String name, String value) {
        Map<String, String> all = new LinkedHashMap<>(headers);
        all.put(name, value);
        return new Reply(status, contentType, all, body, onDone, content);
    }

    boolean isEncoded() {
        return headers.containsKey(ENCODING);
    }

    /** Makes a body. It runs on a thread that may block, and need not close the stream. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }
}

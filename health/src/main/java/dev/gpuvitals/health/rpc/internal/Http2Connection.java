package dev.gpuvitals.health.rpc.internal;

import dev.gpuvitals.health.rpc.internal.GrpcException.Code;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/2 connection with one stream at a time. Nothing reads it between requests, so a server's ping or goodbye waits
 * in the socket for the next one.
 */
final class Http2Connection implements AutoCloseable {
    private static final int DEFAULT_WINDOW = 65_535;

    /** What a server may send ahead. It waits in the socket and in the server, and takes none of our memory. */
    private static final int WINDOW = 1 << 20;

    private final Transport transport;
    private final Http2Reader reader;
    private final Http2Writer writer = new Http2Writer();

    private boolean spent;
    private long connectionCredit = DEFAULT_WINDOW;
    private int initialStreamCredit = DEFAULT_WINDOW;
    private int connectionDebt;

    private int stream = -1;
    private long streamCredit;
    private int streamDebt;
    private @Nullable Map<String, String> headers;
    private ByteBuffer body = ByteBuffer.allocate(0);
    private @Nullable Map<String, String> trailers;

    Http2Connection(Transport transport) {
        this.transport = transport;
        reader = new Http2Reader(transport);
        writer.preface(WINDOW);
        writer.windowUpdate(0, WINDOW - DEFAULT_WINDOW);
    }

    /** Sends a request, and returns the headers of its reply. */
    Map<String, String> request(Map<String, String> fields, byte[] content, long deadline) throws IOException {
        transport.setDeadline(deadline);
        stream += 2;
        streamCredit = initialStreamCredit;
        streamDebt = 0;
        headers = null;
        trailers = null;
        writer.headers(stream, fields);
        send(content);
        while (headers == null) {
            receive();
        }
        return headers;
    }

    /** Reads the reply's body, as an {@link java.io.InputStream} does. */
    int read(byte[] into, int offset, int length) throws IOException {
        while (!body.hasRemaining()) {
            if (trailers != null) {
                return -1;
            }
            receive();
        }
        int count = Math.min(length, body.remaining());
        body.get(into, offset, count);
        return count;
    }

    /** Empty until the body has ended. A reply that is only headers has those as its trailers. */
    Map<String, String> trailers() {
        return trailers == null ? Map.of() : trailers;
    }

    boolean hasReplyBegun() {
        return headers != null;
    }

    /** Whether the last reply was read to its end, and the server will take another request. */
    boolean isReusable() {
        return !spent && trailers != null && !body.hasRemaining() && stream < Integer.MAX_VALUE;
    }

    @Override
    public void close() {
        try {
            transport.close();
        } catch (IOException ignored) {
            // Linux frees the descriptor even so, and nothing is left to send.
        }
    }

    private void send(byte[] content) throws IOException {
        if (content.length == 0) {
            writer.data(stream, content, 0, 0);
        }
        for (int sent = 0; sent < content.length; ) {
            long credit = Math.min(Math.min(connectionCredit, streamCredit), Http2Frame.MAX_PAYLOAD_BYTES);
            if (trailers != null || body.hasRemaining()) {
                // A server may answer without waiting for the rest, as when it is too long or not authorised.
                spent = true;
                return;
            } else if (credit <= 0) {
                receive();
            } else {
                int length = (int) Math.min(credit, content.length - sent);
                writer.data(stream, content, sent, length);
                flush();
                sent += length;
                connectionCredit -= length;
                streamCredit -= length;
            }
        }
    }

    private void receive() throws IOException {
        flush();
        try {
            take(reader.next());
        } catch (IOException failure) {
            throw GrpcException.of(failure);
        }
    }

    private void take(Http2Frame frame) throws IOException {
        if (frame instanceof Http2Frame.Data data) {
            takeData(data);
        } else if (frame instanceof Http2Frame.Headers block && block.stream() == stream) {
            takeHeaders(block);
        } else if (frame instanceof Http2Frame.Ping ping) {
            // grpc-go pings with every request, to size its windows.
            writer.answerPing(ping.token());
        } else if (frame instanceof Http2Frame.WindowUpdate update) {
            connectionCredit += update.stream() == 0 ? update.bytes() : 0;
            streamCredit += update.stream() == stream ? update.bytes() : 0;
        } else if (frame instanceof Http2Frame.Settings settings) {
            if (settings.initialWindow() >= 0) {
                streamCredit += settings.initialWindow() - initialStreamCredit;
                initialStreamCredit = settings.initialWindow();
            }
            writer.acceptSettings();
        } else if (frame instanceof Http2Frame.Reset reset && reset.stream() == stream) {
            throw new GrpcException(
                    Code.ofReset(reset.error()), "the server reset the call, with HTTP/2 error " + reset.error());
        } else if (frame instanceof Http2Frame.GoAway goodbye) {
            // It still answers the streams up to the one that it names.
            spent = true;
            if (goodbye.lastStream() < stream) {
                throw new GrpcException(
                        Code.UNAVAILABLE, "the server is closing the connection, with HTTP/2 error " + goodbye.error());
            }
        }
    }

    private void takeHeaders(Http2Frame.Headers block) throws ProtocolException {
        if (headers == null) {
            boolean interim =
                    !block.last() && block.fields().getOrDefault(":status", "").startsWith("1");
            headers = interim ? null : block.fields();
        } else if (!block.last()) {
            throw new ProtocolException("the server sent its headers twice");
        }
        trailers = block.last() ? block.fields() : null;
    }

    private void takeData(Http2Frame.Data data) throws ProtocolException {
        connectionDebt = repay(0, connectionDebt + data.windowBytes());
        if (data.stream() == stream) {
            if (headers == null) {
                throw new ProtocolException("the server sent a body with no headers");
            }
            body = data.bytes().slice();
            trailers = data.last() ? Map.of() : null;
            streamDebt = data.last() ? 0 : repay(stream, streamDebt + data.windowBytes());
        }
    }

    /** Reopens a window once half of it is used, and returns what is still owed. */
    private int repay(int owner, int debt) {
        if (debt < WINDOW / 2) {
            return debt;
        }
        writer.windowUpdate(owner, debt);
        return 0;
    }

    private void flush() throws IOException {
        try {
            if (writer.size() > 0) {
                transport.write(writer.take());
            }
        } catch (InterruptedIOException stopped) {
            throw GrpcException.of(stopped);
        } catch (IOException closed) {
            // What the server sent before it closed can still be read: a whole reply, or its reason.
            spent = true;
        }
    }
}

package dev.gpuvitals.exporter.http;

import io.undertow.io.IoCallback;
import io.undertow.io.Sender;
import io.undertow.server.HttpServerExchange;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPOutputStream;

/** Hands a body to the I/O thread a piece at a time, and waits for each to be sent. Another thread writes to it. */
final class StreamedBody extends OutputStream {
    private static final int PIECE = 64 << 10;

    private final HttpServerExchange exchange;
    private final Duration timeout;
    private final Runnable progressed;

    /**
     * Takes an exchange whose headers are set.
     *
     * @param timeout how long the client may take over one piece
     * @param progressed runs on the I/O thread before each piece
     */
    StreamedBody(HttpServerExchange exchange, Duration timeout, Runnable progressed) {
        this.exchange = exchange;
        this.timeout = timeout;
        this.progressed = progressed;
    }

    /** Returns when all of it has been sent. The caller ends the exchange. */
    void send(Reply.Content content, boolean gzip) throws IOException {
        OutputStream pieces = new BufferedOutputStream(this, PIECE);
        try (OutputStream out = gzip ? new GZIPOutputStream(pieces, PIECE) : pieces) {
            content.writeTo(out);
        }
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (!exchange.getConnection().isOpen()) {
            throw new IOException("the client has gone");
        }
        Sent sent = new Sent();
        exchange.getIoThread().execute(() -> {
            progressed.run();
            exchange.getResponseSender().send(ByteBuffer.wrap(bytes, offset, length), sent);
        });
        try {
            sent.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException | TimeoutException gone) {
            exchange.getConnection().close();
            throw new IOException("the client does not read", gone);
        }
    }

    private static final class Sent extends CompletableFuture<Boolean> implements IoCallback {
        @Override
        public void onComplete(HttpServerExchange exchange, Sender sender) {
            complete(true);
        }

        @Override
        public void onException(HttpServerExchange exchange, Sender sender, IOException failure) {
            completeExceptionally(failure);
        }
    }
}

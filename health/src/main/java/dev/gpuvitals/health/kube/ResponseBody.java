package dev.gpuvitals.health.kube;

import dev.gpuvitals.health.input.internal.BulkInput;
import dev.gpuvitals.health.rpc.internal.HttpReply;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.util.function.Consumer;

/** A response as a stream with a size limit. One thread reads it, and must close it. */
final class ResponseBody extends BulkInput {
    private static final int MAX_DOCUMENT_BYTES = 16 << 20;

    private final HttpReply reply;
    private final Consumer<Boolean> release;
    private long documentBytes;
    private boolean closed;

    /** On closing, {@code release} hears whether the connection can be used again. */
    ResponseBody(HttpReply reply, Consumer<Boolean> release) {
        this.reply = reply;
        this.release = release;
    }

    int status() {
        return reply.status();
    }

    boolean isSuccessful() {
        return status() / 100 == 2;
    }

    /** Takes the name in lower case. Empty if there is none. */
    String header(String name) {
        return reply.header(name);
    }

    /** The size limit is for each document of a watch, not for the whole stream. */
    void nextDocument() {
        documentBytes = 0;
    }

    /** A broken connection ends the stream like a finished one: the parser notices a document that is cut short. */
    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count;
        try {
            count = closed ? -1 : reply.read(into, offset, length);
        } catch (IOException broken) {
            end(false);
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("stopped");
            } else if (broken instanceof SocketTimeoutException) {
                throw new IOException("the API server did not finish its answer in time", broken);
            }
            return -1;
        }
        documentBytes += Math.max(0, count);
        if (documentBytes > MAX_DOCUMENT_BYTES) {
            throw new IOException("the API server's answer is larger than 16 MiB");
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        end(!closed && reply.leavesConnectionFree());
    }

    private void end(boolean reusable) {
        if (!closed) {
            closed = true;
            release.accept(reusable);
        }
    }
}

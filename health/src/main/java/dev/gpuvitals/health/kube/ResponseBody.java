package dev.gpuvitals.health.kube;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.http.HttpHeaders;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A response as a stream with a deadline and a size limit. The transport's threads fill the queue, only when asked;
 * the rest belongs to the one thread that reads.
 */
final class ResponseBody extends InputStream implements Flow.Subscriber<List<ByteBuffer>> {
    private static final int MAX_DOCUMENT_BYTES = 16 << 20;

    private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>();
    private final int status;
    private final HttpHeaders headers;
    private final long deadline;
    private Chunk current = new Chunk(ByteBuffer.allocate(0), false);
    private volatile Flow.@Nullable Subscription source;
    private long documentBytes;

    ResponseBody(int status, HttpHeaders headers, long deadline) {
        this.status = status;
        this.headers = headers;
        this.deadline = deadline;
    }

    int status() {
        return status;
    }

    boolean isSuccessful() {
        return status / 100 == 2;
    }

    /** Empty if there is none. */
    String header(String name) {
        return headers.firstValue(name).orElse("");
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        source = subscription;
        chunks.add(new Chunk(ByteBuffer.allocate(0), false));
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        ByteBuffer copy = ByteBuffer.allocate(
                buffers.stream().mapToInt(ByteBuffer::remaining).sum());
        buffers.forEach(copy::put);
        chunks.add(new Chunk(copy.flip(), false));
    }

    /** A broken connection ends the stream like a finished one: the parser notices a document that is cut short. */
    @Override
    public void onError(Throwable failure) {
        onComplete();
    }

    @Override
    public void onComplete() {
        source = null;
        chunks.add(new Chunk(ByteBuffer.allocate(0), true));
    }

    /** The size limit is for each document of a watch, not for the whole stream. */
    void nextDocument() {
        documentBytes = 0;
    }

    @Override
    public int read() throws IOException {
        return fill() ? current.bytes().get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, current.bytes().remaining());
        current.bytes().get(into, offset, count);
        return count;
    }

    @Override
    public void close() {
        Flow.Subscription running = source;
        if (running != null) {
            running.cancel();
        }
    }

    private boolean fill() throws IOException {
        while (!current.bytes().hasRemaining()) {
            if (current.last()) {
                return false;
            }
            Flow.Subscription running = source;
            if (running != null && chunks.isEmpty()) {
                running.request(1);
            }
            current = awaitChunk();
            documentBytes += current.bytes().remaining();
            if (documentBytes > MAX_DOCUMENT_BYTES) {
                throw new IOException("the API server's answer is larger than 16 MiB");
            }
        }
        return true;
    }

    private Chunk awaitChunk() throws IOException {
        try {
            Chunk next = chunks.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (next == null) {
                throw new IOException("the API server did not finish its answer in time");
            }
            return next;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped");
        }
    }

    private record Chunk(ByteBuffer bytes, boolean last) {}
}

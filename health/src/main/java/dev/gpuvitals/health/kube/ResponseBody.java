package dev.gpuvitals.health.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A response as a stream with a deadline and a size limit. The transport's threads fill the queue, only when asked;
 * the rest belongs to the one thread that reads.
 */
final class ResponseBody extends InputStream implements AsyncBody.Consumer<List<ByteBuffer>> {
    private static final int MAX_DOCUMENT_BYTES = 16 << 20;

    private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>();
    private final long deadline;
    private Chunk current = new Chunk(ByteBuffer.allocate(0), false);
    private @Nullable AsyncBody source;
    private long documentBytes;

    ResponseBody(Duration limit) {
        deadline = System.nanoTime() + limit.toNanos();
    }

    @Override
    public void consume(List<ByteBuffer> buffers, AsyncBody from) {
        ByteBuffer copy = ByteBuffer.allocate(
                buffers.stream().mapToInt(ByteBuffer::remaining).sum());
        buffers.forEach(copy::put);
        chunks.add(new Chunk(copy.flip(), false));
    }

    /** A broken connection ends the stream like a finished one: the parser notices a document that is cut short. */
    void readFrom(AsyncBody body) {
        source = body;
        var unused = body.done().whenComplete((done, failure) -> chunks.add(new Chunk(ByteBuffer.allocate(0), true)));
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
        if (source != null && !source.done().isDone()) {
            source.cancel();
        }
    }

    private boolean fill() throws IOException {
        while (!current.bytes().hasRemaining()) {
            if (current.last() || source == null) {
                return false;
            }
            source.consume();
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

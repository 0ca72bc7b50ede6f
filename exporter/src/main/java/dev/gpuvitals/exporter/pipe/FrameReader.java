package dev.gpuvitals.exporter.pipe;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** Reads frames and checks each before any of it is delivered. It allocates nothing for samples. For one thread. */
public final class FrameReader {
    /** A JVM may print warnings on standard output before its program can claim that stream. */
    private static final int MAX_PREAMBLE_BYTES = 64 << 10;

    private final InputStream in;
    private final CRC32C checksum = new CRC32C();
    private final SampleBatch batch = new SampleBatch();
    private byte[] bytes = new byte[1 + Long.BYTES + SampleBatch.CAPACITY * Frame.SAMPLE_BYTES];
    private ByteBuffer view = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    private boolean begun;
    private boolean saidGoodbye;
    private int entities;

    /** Reads from a stream, which is best buffered. */
    public FrameReader(InputStream in) {
        this.in = in;
    }

    /**
     * Waits for one frame and hands what it holds to the sink.
     *
     * @return false at the end of the stream, even in the middle of a frame
     * @throws GarbageException if the bytes are not a sound frame
     */
    public boolean next(SampleSink sink) throws IOException {
        if (!readHeader()) {
            return false;
        }
        int length = view.getInt(4);
        int expected = view.getInt(8);
        if (view.getInt(0) != Frame.MARK || length < 1 || length > Frame.MAX_BODY_BYTES) {
            throw new GarbageException("bytes that are not a frame");
        }
        if (length > bytes.length) {
            bytes = new byte[length];
            view = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        }
        if (!read(0, length)) {
            return false;
        }
        checksum.reset();
        checksum.update(bytes, 0, length);
        if ((int) checksum.getValue() != expected) {
            throw new GarbageException("a frame with a wrong checksum");
        }
        switch (bytes[0]) {
            case Frame.SAMPLES, Frame.FAST_SAMPLES -> sink.samples(samples(1, length));
            case Frame.HELD_SAMPLES -> {
                samples(1 + Long.BYTES, length).markHeld(Math.max(0, System.nanoTime() - view.getLong(1)));
                sink.samples(batch);
            }
            case Frame.ANSWER -> {
                batch.reset(false);
                batch.markAnswer();
                sink.samples(batch);
            }
            case Frame.EVENT -> sink.event(event(length));
            case Frame.HEARTBEAT -> {}
            case Frame.GOODBYE -> saidGoodbye = true;
            default -> throw new GarbageException("a frame of an unknown type");
        }
        return !saidGoodbye;
    }

    /** Whether the writer ended the stream on purpose. */
    public boolean saidGoodbye() {
        return saidGoodbye;
    }

    private boolean readHeader() throws IOException {
        boolean whole = read(0, Frame.HEADER_BYTES);
        for (int skipped = 0;
                !begun && whole && view.getInt(0) != Frame.MARK && skipped < MAX_PREAMBLE_BYTES;
                skipped++) {
            System.arraycopy(bytes, 1, bytes, 0, Frame.HEADER_BYTES - 1);
            whole = read(Frame.HEADER_BYTES - 1, 1);
        }
        begun = true;
        return whole;
    }

    private boolean read(int offset, int count) throws IOException {
        return in.readNBytes(bytes, offset, count) == count;
    }

    private SampleBatch samples(int first, int length) throws GarbageException {
        if (length < first
                || (length - first) % Frame.SAMPLE_BYTES != 0
                || (length - first) / Frame.SAMPLE_BYTES > SampleBatch.CAPACITY) {
            throw new GarbageException("a batch of an impossible size");
        }
        batch.reset(bytes[0] != Frame.SAMPLES);
        for (int at = first; at < length; at += Frame.SAMPLE_BYTES) {
            int entity = view.getChar(at);
            byte kind = bytes[at + 4];
            if (entity >= entities || kind < SampleBatch.LONG || kind > SampleBatch.NOT_PERMITTED) {
                throw new GarbageException("a sample of an unknown entity or kind");
            }
            batch.add(entity, view.getChar(at + 2), kind, view.getLong(at + 5), view.getLong(at + 13));
        }
        return batch;
    }

    private SourceEvent event(int length) throws GarbageException {
        SourceEvent event = EventDecoder.decode(bytes, 1, length - 1);
        if (event instanceof SourceEvent.Discovered discovered) {
            entities = discovered.entities().size();
        } else if (event instanceof SourceEvent.Text text && (text.entity() < 0 || text.entity() >= entities)) {
            throw new GarbageException("a text of an unknown entity");
        }
        return event;
    }
}

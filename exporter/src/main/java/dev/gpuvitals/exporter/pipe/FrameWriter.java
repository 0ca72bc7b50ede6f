package dev.gpuvitals.exporter.pipe;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * Writes each batch or event as one frame, with one write, and allocates nothing for samples. Any thread may call it. A
 * failed write is thrown as {@link UncheckedIOException}.
 */
public final class FrameWriter implements SampleSink {
    /** Half of what a pipe holds. */
    private static final int HELD_BYTES = 32 << 10;

    private final OutputStream out;
    private final CRC32C checksum = new CRC32C();
    private final ByteBuffer reused = allocate(Long.BYTES + SampleBatch.CAPACITY * Frame.SAMPLE_BYTES);
    private final boolean holding;
    private boolean wrote;

    public FrameWriter(OutputStream out) {
        this(out, false);
    }

    private FrameWriter(OutputStream out, boolean holding) {
        this.out = out;
        this.holding = holding;
    }

    /** One that keeps fast samples until any other frame goes, so that the reader wakes once for them all. */
    public static FrameWriter holdingFastSamples(OutputStream out) {
        return new FrameWriter(new BufferedOutputStream(out, HELD_BYTES), true);
    }

    @Override
    public synchronized void samples(SampleBatch batch) {
        ByteBuffer frame = holding && batch.isFast()
                ? begin(reused, Frame.HELD_SAMPLES).putLong(System.nanoTime())
                : begin(reused, batch.isFast() ? Frame.FAST_SAMPLES : Frame.SAMPLES);
        for (int i = 0; i < batch.size(); i++) {
            frame.putChar((char) batch.entity(i))
                    .putChar((char) batch.field(i))
                    .put(batch.kind(i))
                    .putLong(batch.micros(i))
                    .putLong(batch.bits(i));
        }
        send(frame);
    }

    @Override
    public synchronized void event(SourceEvent event) {
        byte[] encoded = EventEncoder.encode(event);
        send(begin(allocate(encoded.length), Frame.EVENT).put(encoded));
    }

    /** Says only that the writer lives. */
    public synchronized void heartbeat() {
        send(begin(reused, Frame.HEARTBEAT));
    }

    /** Sends a heartbeat, unless another frame has gone since the last call. */
    public synchronized void heartbeatIfSilent() {
        if (!wrote) {
            heartbeat();
        }
        wrote = false;
    }

    /** Says that all samples that were asked for have been sent. */
    public synchronized void answer() {
        send(begin(reused, Frame.ANSWER));
    }

    /** Ends the stream on purpose. A writer with a thread stuck in the kernel cannot end it by dying. */
    public synchronized void goodbye() {
        send(begin(reused, Frame.GOODBYE));
    }

    private static ByteBuffer allocate(int payloadBytes) {
        return ByteBuffer.allocate(Frame.HEADER_BYTES + 1 + payloadBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer begin(ByteBuffer frame, byte type) {
        return frame.position(Frame.HEADER_BYTES).put(type);
    }

    @SuppressWarnings("ByteBufferBackingArray") // Allocated here, so the offset is zero.
    private void send(ByteBuffer frame) {
        int length = frame.position() - Frame.HEADER_BYTES;
        checksum.reset();
        checksum.update(frame.array(), Frame.HEADER_BYTES, length);
        frame.putInt(0, Frame.MARK).putInt(4, length).putInt(8, (int) checksum.getValue());
        try {
            out.write(frame.array(), 0, frame.position());
            if (frame.get(Frame.HEADER_BYTES) != Frame.HELD_SAMPLES) {
                out.flush();
                wrote = true;
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

package dev.gpuvitals.exporter.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.telemetry.Intake;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** An input is tried as a raw stream, and as the body of a frame with a sound checksum. */
class PipeFuzzTest extends FuzzSuite {
    private static final Entity.Gpu GPU = new Entity.Gpu(0, "GPU-a", "00000000:1A:00.0", "H100", 0);
    private static final Entity.GpuInstance INSTANCE = new Entity.GpuInstance(1, GPU, 1, "1g");
    private static final SourceEvent DISCOVERED = new SourceEvent.Discovered(
            SourceKind.DCGM, "", List.of(GPU, INSTANCE, new Entity.ComputeInstance(1, INSTANCE, 0, "MIG-a")));

    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        byte[] samples = new byte[1 + Frame.SAMPLE_BYTES];
        samples[0] = Frame.SAMPLES;
        byte[] held = new byte[1 + Long.BYTES + Frame.SAMPLE_BYTES];
        held[0] = Frame.HELD_SAMPLES;
        Stream<byte[]> events = Stream.of(
                        DISCOVERED,
                        new SourceEvent.Text(0, 1, "550.90"),
                        new SourceEvent.Xid(0, 79, 1),
                        new SourceEvent.GpuLost(0, true),
                        new SourceEvent.Watches(List.of(new SourceEvent.Watch(0, "MEM", true, "a", "b"))),
                        new SourceEvent.Imex(true, List.of(new SourceEvent.Watch(-1, "IMEX", true, "a", "b"))),
                        new SourceEvent.Policies(true, List.of(new SourceEvent.Policy(1, 150, true, 1, 2, 3, 4))),
                        new SourceEvent.PeerLinks(List.of(new SourceEvent.PeerLink(0, 1, 2))),
                        new SourceEvent.Down(SourceEvent.Cause.FAILED, "why"))
                .map(PipeFuzzTest::frameOf)
                .map(frame -> Arrays.copyOfRange(frame, Frame.HEADER_BYTES, frame.length));
        return List.of(new FuzzTarget(
                "pipe",
                Stream.concat(events, Stream.of(samples, held, new byte[] {Frame.ANSWER}))
                        .toList(),
                body -> {
                    read(body);
                    CRC32C checksum = new CRC32C();
                    checksum.update(body);
                    byte[] first = frameOf(DISCOVERED);
                    read(ByteBuffer.allocate(first.length + Frame.HEADER_BYTES + body.length)
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .put(first)
                            .putInt(Frame.MARK)
                            .putInt(body.length)
                            .putInt((int) checksum.getValue())
                            .put(body)
                            .array());
                }));
    }

    private static byte[] frameOf(SourceEvent event) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new FrameWriter(out).event(event);
        return out.toByteArray();
    }

    private static void read(byte[] stream) throws IOException {
        Intake intake = new Intake(SourceKind.DCGM, (inventory, batch, nanos) -> {}, () -> 0);
        FrameReader reader = new FrameReader(new ByteArrayInputStream(stream));
        try {
            for (int frames = 1; reader.next(intake); frames++) {
                assertThat(frames * Frame.HEADER_BYTES).isLessThan(stream.length);
            }
        } catch (GarbageException refused) {
            assertThat(refused.getMessage()).isPrintable();
        }
    }
}

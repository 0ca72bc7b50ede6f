package dev.gpuvitals.exporter.pipe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.source.RecordingSink;
import dev.gpuvitals.exporter.source.RecordingSink.Sample;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PipeTest {
    private static final Entity.Gpu GPU = new Entity.Gpu(3, "GPU-é", "00000000:1A:00.0", "H100", 5);
    private static final Entity.GpuInstance INSTANCE = new Entity.GpuInstance(21, GPU, 9, "1g.10gb");
    private static final List<Entity> ENTITIES = List.of(
            GPU,
            INSTANCE,
            new Entity.ComputeInstance(22, INSTANCE, 1, "MIG-1"),
            new Entity.GpuLink(GPU, 17),
            new Entity.NvSwitch(2),
            new Entity.SwitchLink(2, 63),
            new Entity.Cpu(1, "serial"),
            new Entity.CpuCore(1, 71));
    private static final List<SourceEvent> EVENTS = List.of(
            new SourceEvent.Discovered(SourceKind.DCGM, "note", ENTITIES),
            new SourceEvent.Text(1, 1, "550.90"),
            new SourceEvent.Xid(3, 79, 1L << 50),
            new SourceEvent.GpuLost(3, true),
            new SourceEvent.Watches(List.of(new SourceEvent.Watch(3, "MEM", true, "DCGM_FR_X", "bad\nmemory"))),
            new SourceEvent.Imex(true, List.of(new SourceEvent.Watch(-1, "IMEX", true, "a", "b", "c", "d"))),
            new SourceEvent.Policies(
                    true, List.of(new SourceEvent.Policy(-1, 150, true, 1.5, Double.NaN, 3, 1L << 50))),
            new SourceEvent.Processes(List.of(new SourceEvent.ProcessUse(3, -1, 77, 1L << 35, 40))),
            new SourceEvent.PeerLinks(List.of(new SourceEvent.PeerLink(3, 4, 5))),
            new SourceEvent.FastLanePace(Duration.ofMillis(100)),
            new SourceEvent.Down(SourceEvent.Cause.DRIVER_HUNG, "why"));

    private final ByteArrayOutputStream pipe = new ByteArrayOutputStream();
    private final FrameWriter writer = new FrameWriter(pipe);

    @Test
    void carriesEveryKindOfEventAndEntity() throws IOException {
        assertThat(EVENTS.stream().<Class<?>>map(Object::getClass))
                .containsExactlyInAnyOrder(SourceEvent.class.getPermittedSubclasses());
        assertThat(ENTITIES.stream().<Class<?>>map(Object::getClass))
                .containsExactlyInAnyOrder(Entity.class.getPermittedSubclasses());
        assertThat(read(allEvents()).events()).isEqualTo(EVENTS);
    }

    @Test
    void carriesFullBatchesAndTheirLane() throws IOException {
        writer.event(EVENTS.get(0));
        SampleWriter samples = new SampleWriter(writer, true);
        for (int i = 0; i < 300; i++) {
            samples.addLong(i % 8, 65_000 + i, i, -i);
        }
        writer.heartbeat();
        samples.flush();
        assertThat(read(pipe.toByteArray()).samples())
                .hasSize(300)
                .endsWith(new Sample(3, 65_299, SampleBatch.LONG, 299, -299, true));
    }

    @Test
    void fastSamplesWaitForAnotherFrameAndSayHowLong() throws IOException {
        FrameWriter holding = FrameWriter.holdingFastSamples(pipe);
        holding.event(EVENTS.get(0));
        int announced = pipe.size();
        SampleWriter samples = new SampleWriter(holding, true);
        samples.addLong(0, 155, 1, 700);
        samples.flush();
        long sent = System.nanoTime();
        holding.heartbeatIfSilent();
        assertThat(pipe.size()).isEqualTo(announced);

        holding.heartbeatIfSilent();
        assertThat(read(pipe.toByteArray()).samples())
                .containsExactly(new Sample(0, 155, SampleBatch.LONG, 1, 700, true));
        long least = System.nanoTime() - sent;
        assertThat(read(pipe.toByteArray()).heldNanos()).isGreaterThanOrEqualTo(least);
    }

    @Test
    void skipsWhatAJvmPrintsBeforeTheFirstFrameButNothingLater() throws IOException {
        pipe.writeBytes("[warning][cds] no archive\n".getBytes(UTF_8));
        assertThat(read(allEvents()).events()).isEqualTo(EVENTS);
        pipe.writeBytes("[warning][cds] no archive\n".getBytes(UTF_8));
        assertThatExceptionOfType(GarbageException.class).isThrownBy(() -> read(pipe.toByteArray()));
    }

    @Test
    void aSampleOfAnUnlistedEntityIsGarbage() {
        writer.event(EVENTS.get(0));
        SampleWriter samples = new SampleWriter(writer, false);
        samples.addLong(ENTITIES.size(), 150, 1, 1);
        samples.flush();
        assertThatExceptionOfType(GarbageException.class).isThrownBy(() -> read(pipe.toByteArray()));
    }

    @Property(seed = "1", tries = 300)
    void damageNeverDeliversAChangedEvent(@ForAll @IntRange(max = 9999) int at, @ForAll @IntRange(max = 7) int bit)
            throws IOException {
        byte[] bytes = new PipeTest().allEvents();
        bytes[at % bytes.length] ^= (byte) (1 << bit);
        RecordingSink sink = new RecordingSink();
        try {
            drain(bytes, sink);
        } catch (GarbageException garbage) {
            assertThat(garbage).message().isNotBlank();
        }
        assertThat(sink.events()).isSubsetOf(EVENTS).hasSizeLessThan(EVENTS.size());
    }

    @Property(seed = "1", tries = 100)
    void aStreamCutAnywhereJustEnds(@ForAll @IntRange(max = 9999) int at) throws IOException {
        byte[] bytes = new PipeTest().allEvents();
        List<SourceEvent> events = read(Arrays.copyOf(bytes, at % bytes.length)).events();
        assertThat(events).isEqualTo(EVENTS.subList(0, events.size()));
    }

    @Test
    void carriesAPlan() throws IOException {
        SamplingPlan plan = new SamplingPlan(
                Duration.ofSeconds(1),
                Map.of(150, Duration.ofHours(1)),
                Duration.ofMillis(10),
                List.of(155),
                true,
                false,
                true,
                Set.of(150));
        PlanCodec.write(plan, new DataOutputStream(pipe));
        assertThat(PlanCodec.read(new DataInputStream(new ByteArrayInputStream(pipe.toByteArray()))))
                .isEqualTo(plan);
    }

    private byte[] allEvents() {
        EVENTS.forEach(writer::event);
        return pipe.toByteArray();
    }

    private static RecordingSink read(byte[] bytes) throws IOException {
        RecordingSink sink = new RecordingSink();
        drain(bytes, sink);
        return sink;
    }

    private static void drain(byte[] bytes, RecordingSink sink) throws IOException {
        FrameReader reader = new FrameReader(new ByteArrayInputStream(bytes));
        boolean more = true;
        while (more) {
            more = reader.next(sink);
        }
    }
}

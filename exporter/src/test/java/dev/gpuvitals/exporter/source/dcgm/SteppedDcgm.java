package dev.gpuvitals.exporter.source.dcgm;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.DcgmDouble;
import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.source.RecordingSink;
import dev.gpuvitals.exporter.source.RecordingSink.Sample;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Steps the sampler and the double's clock together, ten seconds a tick, so that the test's own pace cannot matter. */
abstract class SteppedDcgm {
    static final Duration TICK = Duration.ofSeconds(10);
    static DcgmDouble library;

    final RecordingSink sink = new RecordingSink();
    List<String> world = List.of();
    Duration elapsed = Duration.ZERO;
    Duration engineSkew = Duration.ZERO;
    Duration clockStep = Duration.ZERO;
    Dcgm dcgm;
    DcgmSampler sampler;

    @BeforeAll
    static void build(@TempDir Path folder) {
        library = DcgmDouble.build(folder, DcgmDouble.Release.V4_6);
    }

    @AfterEach
    void close() {
        dcgm.close();
    }

    void embed(SamplingPlan plan, String... settings) throws Exception {
        world(settings);
        dcgm = Dcgm.embed(library.library().toString(), DcgmLogLevel.NONE);
        start(plan);
    }

    void connect(SamplingPlan plan, String... settings) throws Exception {
        world(settings);
        dcgm = Dcgm.connect(library.library().toString(), EngineAddress.parse("127.0.0.1:1"));
        start(plan);
    }

    void start(SamplingPlan plan) throws SourceDownException {
        open();
        sampler.plan(plan);
        sampler.poll();
    }

    void open() throws SourceDownException {
        sampler = new DcgmSampler(
                dcgm,
                sink,
                Duration.ofSeconds(15),
                gpu -> false,
                () -> elapsed.toNanos(),
                () -> Instant.now().plus(elapsed).plus(clockStep));
    }

    void world(String... settings) {
        world = List.of(settings);
        List<String> lines = new ArrayList<>(world);
        lines.add("clock " + elapsed.plus(engineSkew).plus(clockStep).toMillis() * 1000);
        library.control(lines.toArray(String[]::new));
    }

    void step(int ticks) throws SourceDownException {
        step(ticks, TICK);
    }

    void step(int ticks, Duration tick) throws SourceDownException {
        for (int i = 0; i < ticks; i++) {
            elapsed = elapsed.plus(tick);
            world(world.toArray(String[]::new));
            sampler.poll();
        }
    }

    SourceEvent.Down endOf(String... settings) {
        sink.clear();
        world(settings);
        return catchThrowableOfType(SourceDownException.class, () -> step(5)).event();
    }

    List<Entity> entities() {
        List<SourceEvent.Discovered> all = sink.events(SourceEvent.Discovered.class);
        return all.get(all.size() - 1).entities();
    }

    List<Byte> kinds(int field) {
        return sink.samples(field).stream().map(Sample::kind).toList();
    }

    Map<Integer, Long> valuesByEntity(int field) {
        Map<Integer, Long> values = new HashMap<>();
        sink.samples(field).forEach(sample -> values.put(sample.entity(), sample.bits()));
        return values;
    }

    static SamplingPlan plan(int... fields) {
        Map<Integer, Duration> intervals = new HashMap<>();
        for (int field : fields) {
            intervals.put(field, TICK);
        }
        return plan(intervals);
    }

    static SamplingPlan plan(Map<Integer, Duration> intervals) {
        return new SamplingPlan(TICK, intervals, Duration.ZERO, List.of(), false, false);
    }
}

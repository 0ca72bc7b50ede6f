package dev.gpuvitals.exporter.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Recording sink = new Recording();

    static SamplingPlan plan(Duration tick, Integer... fields) {
        Map<Integer, Duration> intervals = Stream.of(fields).collect(Collectors.toMap(f -> f, f -> tick));
        return new SamplingPlan(tick, intervals, Duration.ofMillis(100), List.of(155, 112), true, true);
    }

    private void run(SamplingPlan plan, int seconds) {
        TrainingJob job = new TrainingJob(8);
        List<SimulatedGpu> gpus = new DemoSource(8)
                .gpus().stream().map(gpu -> new SimulatedGpu(gpu, job)).toList();
        Simulation simulation = new Simulation(gpus, plan, sink);
        long millis = 0;
        while (millis <= seconds * 1000L) {
            millis = simulation.step(millis, millis * 1000);
        }
    }

    @Test
    void onlyTheFastLaneSeesSpikesAndTheCounterAgreesWithIt() {
        run(plan(SECOND, 155, 112, 240), 60);

        assertThat(sink.values(0, 155, false)).hasSize(61).allMatch(watts -> watts < 700);
        assertThat(sink.values(0, 112, false)).containsOnly(0.0);
        assertThat(sink.values(0, 155, true))
                .hasSize(601)
                .filteredOn(w -> w > 700)
                .hasSize(5 * 3);
        assertThat(sink.values(0, 112, true)).filteredOn(bits -> bits == 4).hasSize(5 * 3);
        assertThat(sink.last(0, 240).value()).isEqualTo(5 * 300e6);
    }

    @Test
    void energyIntegratesPower() {
        run(plan(SECOND, 156), 60);

        double millijoules =
                sink.values(0, 155, true).stream().mapToDouble(w -> w * 100).sum();
        assertThat(sink.values(0, 156, false)).isSorted();
        assertThat(sink.last(0, 156).value()).isCloseTo(millijoules, withinPercentage(1));
    }

    @Test
    void oneGpuIdlesOneLagsAndAllPauseForACheckpoint() {
        run(plan(SECOND, 100, 203, 150), 55);

        assertThat(sink.values(7, 203, false)).containsOnly(0.0);
        assertThat(sink.values(5, 100, false)).contains(1620.0);
        assertThat(sink.values(0, 100, false)).containsOnly(1980.0);
        assertThat(sink.last(0, 203).value()).isLessThan(10);
        assertThat(sink.values(3, 150, false)).allMatch(celsius -> celsius > 40 && celsius < 75);
        assertThat(sink.events(SourceEvent.Processes.class).get(0).processes())
                .extracting(SourceEvent.ProcessUse::pid)
                .containsExactly(41_000, 41_001, 41_002, 41_003, 41_004, 41_005, 41_006);
    }

    @Test
    void textsAreEventsXidsAreNotSampledAndOtherFieldsAreUnsupported() {
        run(plan(SECOND, 1, 230, 191), 2);

        assertThat(sink.events(SourceEvent.class).get(0)).isInstanceOf(SourceEvent.Discovered.class);
        assertThat(sink.events(SourceEvent.Text.class)).hasSize(8);
        assertThat(sink.all()).noneMatch(sample -> sample.field() == 1 || sample.field() == 230);
        assertThat(sink.last(0, 191).kind()).isEqualTo(SampleBatch.UNSUPPORTED);
        assertThat(sink.events(SourceEvent.PeerLinks.class).get(0).links()).hasSize(56);
    }

    @Test
    void eachFieldKeepsItsInterval() {
        Map<Integer, Duration> fields = Map.of(150, SECOND, 300, Duration.ofSeconds(5));
        run(new SamplingPlan(SECOND, fields, Duration.ZERO, List.of(155), false, false), 10);

        assertThat(sink.of(0, 150, false)).hasSize(11);
        assertThat(sink.of(0, 300, false)).hasSize(3);
        assertThat(sink.all()).noneMatch(Recording.Sample::fast);
        assertThat(sink.events(SourceEvent.FastLanePace.class))
                .containsExactly(new SourceEvent.FastLanePace(Duration.ZERO));
    }
}

package dev.gpuvitals.exporter.source.nvml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.exporter.demo.Recording;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceEvent.ProcessUse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SidecarTest {
    private static final int POWER = 155;
    /** As DCGM may list them: its ids and its order are not NVML's. */
    private static final List<Entity> ENTITIES = List.of(new Entity.NvSwitch(0), gpu(5, 2), gpu(6, 0));

    /** On a starved machine the lane's calls look slow, and it may rest for a minute to pay for them. */
    private static final Duration PAST_A_REST = Duration.ofMinutes(3);

    private static NvmlDouble driver;

    private final Recording sink = new Recording();

    @BeforeAll
    static void build(@TempDir Path folder) {
        driver = NvmlDouble.build(folder);
    }

    @AfterEach
    void heal() {
        driver.control();
    }

    private static Entity gpu(int id, int index) {
        return new Entity.Gpu(id, "GPU-double-" + index, "", "", -1);
    }

    private Duration pace() {
        List<SourceEvent.FastLanePace> all = sink.events(SourceEvent.FastLanePace.class);
        return all.isEmpty() ? null : all.get(all.size() - 1).interval();
    }

    private void awaitMoreSamples(int entity, int field) {
        int before = sink.of(entity, field, true).size();
        await().atMost(PAST_A_REST).until(() -> sink.of(entity, field, true).size() > before + 3);
    }

    @Test
    void theFastLaneMatchesGpusByUuidAndReadsInstantPower() {
        driver.control("power 2 790000");
        try (FastLane lane = new FastLane(driver.path(), sink)) {
            lane.follow(Plans.fast(10, POWER, 112), ENTITIES);
            awaitMoreSamples(1, POWER);

            assertThat(sink.values(1, POWER, true)).containsOnly(790.0);
            assertThat(sink.values(2, POWER, true)).containsOnly(120.25);
            assertThat(sink.values(2, 112, true)).containsOnly(4.0);
            assertThat(sink.all()).allMatch(sample -> sample.fast() && sample.entity() > 0);
        }
    }

    @Test
    void anIdleGpuIsAskedOnlyForItsPowerUntilThatRises() throws Exception {
        driver.control("util 0 0", "power 0 70000");
        try (Nvml nvml = Nvml.open(driver.path())) {
            FastTask task = new FastTask(nvml, "GPU-double-0");
            task.plan(List.of(POWER, 203), 0);
            SampleWriter writer = new SampleWriter(sink, true);
            for (int round = 0; round < 28; round++) {
                if (round >= 25) {
                    driver.control("util 0 50", "power 0 " + (round < 27 ? 71000 : 400000));
                }
                task.run(new ReadTime().at(round * 100L));
                task.publish(writer, sink);
            }
            writer.flush();
        }
        assertThat(sink.values(0, POWER, true)).hasSize(28).endsWith(70.0, 71.0, 71.0, 400.0);
        assertThat(sink.values(0, 203, true)).hasSize(28).endsWith(0.0, 0.0, 0.0, 50.0);
    }

    @Test
    void withoutInstantPowerItReadsTheMean(@TempDir Path folder) {
        try (FastLane lane =
                new FastLane(NvmlDouble.build(folder, "-DOLD_DRIVER").path(), sink)) {
            lane.follow(Plans.fast(10, POWER), ENTITIES);
            awaitMoreSamples(1, POWER);

            assertThat(sink.values(1, POWER, true)).containsOnly(97.5);
        }
    }

    @Test
    void afterASuspensionOnlyTheNewOrdersAreServed() {
        try (FastLane lane = new FastLane(driver.path(), sink)) {
            lane.follow(Plans.fast(10, POWER), ENTITIES);
            awaitMoreSamples(1, POWER);
            lane.suspend();
            sink.clear();
            lane.follow(Plans.fast(10, 100), List.of(gpu(0, 2)));
            awaitMoreSamples(0, 100);
            assertThat(sink.all()).allMatch(sample -> sample.entity() == 0 && sample.field() == 100);

            lane.follow(Plans.fast(0, 100), ENTITIES);
            assertThat(pace()).isZero();
        }
    }

    @Test
    void aHungOrLostGpuStopsNoOtherAndComesBack() {
        try (FastLane lane = new FastLane(driver.path(), sink)) {
            lane.follow(Plans.fast(10, POWER), ENTITIES);
            for (String fault : List.of("hang 2 1", "fail 2 15")) {
                driver.control(fault);
                awaitMoreSamples(2, POWER);
                sink.clear();
                awaitMoreSamples(2, POWER);
                assertThat(sink.of(1, POWER, true)).allMatch(sample -> Double.isNaN(sample.value()));

                driver.control();
                awaitMoreSamples(1, POWER);
            }
        }
    }

    @Test
    void oneSlowGpuSlowsItDownAndItSpeedsUpAgain() {
        driver.control("slow 2 2000");
        try (FastLane lane = new FastLane(driver.path(), sink)) {
            lane.follow(Plans.fast(10, POWER), ENTITIES);
            await().atMost(PAST_A_REST).until(() -> pace() != null && pace().toMillis() >= 80);

            driver.control();
            await().atMost(PAST_A_REST).until(() -> pace().toMillis() <= 40);
        }
    }

    @Test
    void aLaneThatRestsDoesNotClaimToKeepUp() throws Exception {
        driver.control("slow 2 40000");
        try (Nvml nvml = Nvml.open(driver.path());
                TaskPool pool = new TaskPool("test");
                FastLane lane = new FastLane(driver.path(), sink)) {
            lane.prepare(nvml, Plans.fast(10, POWER), ENTITIES);
            long now = ReadTime.steadyMillis();
            for (long rest = 0; rest <= 1000; now += rest) {
                rest = lane.read(pool, now) - now;
                lane.publish();
            }
            await().until(pool::isIdle);

            assertThat(lane.readsEvery(Duration.ofSeconds(1))).isFalse();
        }
    }

    @Test
    void withoutNvmlThePaceIsZero() {
        try (FastLane lane = new FastLane(driver.path() + ".gone", sink)) {
            lane.follow(Plans.fast(10, POWER), ENTITIES);

            await().untilAsserted(() -> assertThat(pace()).isZero());
        }
    }

    @Test
    void eachProcessIsListedOnceWithWhatIsKnownOfIt() {
        driver.control("processes 2 100", "processes 0 1", "mig 0 1");
        try (ProcessWatch watch = new ProcessWatch(driver.path(), sink)) {
            watch.follow(Plans.extras(true, false), ENTITIES);
            await().until(() -> !sink.events(SourceEvent.Processes.class).isEmpty());

            assertThat(sink.events(SourceEvent.Processes.class).get(0).processes())
                    .hasSize(101)
                    .contains(
                            new ProcessUse(5, -1, 100, 1 << 20, 70),
                            new ProcessUse(5, -1, 101, 2 << 20, 0),
                            new ProcessUse(5, -1, 102, -1, 0),
                            new ProcessUse(6, 9, 100, 1 << 20, -1));
        }
    }
}

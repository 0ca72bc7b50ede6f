package dev.gpuvitals.exporter.source.dcgm;

import static dev.gpuvitals.bindings.field.FieldIds.DRIVER_VERSION;
import static dev.gpuvitals.bindings.field.FieldIds.FB_USED;
import static dev.gpuvitals.bindings.field.FieldIds.GPU_TEMP;
import static dev.gpuvitals.bindings.field.FieldIds.POWER_USAGE;
import static dev.gpuvitals.bindings.field.FieldIds.PROF_GR_ENGINE_ACTIVE;
import static dev.gpuvitals.bindings.field.FieldIds.PROF_PIPE_TENSOR_ACTIVE;
import static dev.gpuvitals.bindings.field.FieldIds.SM_CLOCK;
import static dev.gpuvitals.bindings.field.FieldIds.XID_ERRORS;
import static dev.gpuvitals.exporter.sample.SampleBatch.BLANK;
import static dev.gpuvitals.exporter.sample.SampleBatch.DOUBLE;
import static dev.gpuvitals.exporter.sample.SampleBatch.LONG;
import static dev.gpuvitals.exporter.sample.SampleBatch.NOT_PERMITTED;
import static dev.gpuvitals.exporter.sample.SampleBatch.UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DcgmSamplerTest extends SteppedDcgm {
    @Test
    void announcesAndThenSendsOnlyWhatIsPlannedAndNew() throws Exception {
        embed(plan(POWER_USAGE, DRIVER_VERSION, XID_ERRORS), "gpus 2");
        assertThat(sink.events().get(0)).isInstanceOf(SourceEvent.Discovered.class);
        assertThat(entities())
                .endsWith(new Entity.Gpu(
                        1, "GPU-00000000-0000-0000-0000-000000000001", "00000000:1B:00.0", "NVIDIA Double", 1));
        assertThat(sink.samples())
                .extracting(sample -> Double.longBitsToDouble(sample.bits()))
                .containsExactly(100.5, 101.5);
        assertThat(sink.events(SourceEvent.Text.class))
                .containsExactly(
                        new SourceEvent.Text(0, DRIVER_VERSION, "550.90.07"),
                        new SourceEvent.Text(1, DRIVER_VERSION, "550.90.07"));
        sink.clear();
        sampler.poll();
        assertThat(sink.samples()).isEmpty();
        step(1);
        assertThat(sink.samples()).hasSize(2);
        assertThat(sink.events()).isEmpty();
    }

    @Test
    void aQuietTickIsTwoCalls() throws Exception {
        embed(plan(GPU_TEMP, POWER_USAGE, PROF_GR_ENGINE_ACTIVE), "trace");
        library.takeTrace();
        sampler.poll();
        assertThat(library.takeTrace()).containsExactly("dcgmUpdateAllFields", "dcgmEntitiesGetLatestValues");
    }

    @Test
    void eachFieldKeepsItsOwnInterval() throws Exception {
        embed(plan(Map.of(POWER_USAGE, TICK, SM_CLOCK, TICK.multipliedBy(5))), "gpus 1");
        step(10);
        assertThat(sink.samples(POWER_USAGE)).hasSize(11);
        assertThat(sink.samples(SM_CLOCK)).hasSize(3);
    }

    @Test
    void aFieldOnDemandIsReadWhenAskedForAndOtherwiseSeldom() throws Exception {
        Duration second = Duration.ofSeconds(1);
        Map<Integer, Duration> fields = Map.of(GPU_TEMP, second, SM_CLOCK, second, PROF_GR_ENGINE_ACTIVE, second);
        embed(
                new SamplingPlan(
                        second,
                        fields,
                        Duration.ZERO,
                        List.of(),
                        false,
                        false,
                        false,
                        Set.of(SM_CLOCK, PROF_GR_ENGINE_ACTIVE)),
                "gpus 1");
        sink.clear();
        world("gpus 1", "set 100 0 1234");
        step(2, second);
        assertThat(kinds(SM_CLOCK)).isEmpty();
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).hasSize(2);

        sampler.refresh();
        assertThat(valuesByEntity(SM_CLOCK)).containsEntry(0, 1234L);
        step(2, second);
        assertThat(kinds(SM_CLOCK)).hasSize(1);
        step(9, second);
        assertThat(kinds(SM_CLOCK)).hasSize(2);
    }

    @Test
    void aFieldThatNoGpuHasIsAskedForSeldomUntilOneHasIt() throws Exception {
        embed(plan(GPU_TEMP, SM_CLOCK), "gpus 1", "unsupported 100");
        step(6);
        assertThat(kinds(SM_CLOCK)).hasSize(3);
        world("gpus 1");
        step(3);
        sink.clear();
        step(3);
        assertThat(kinds(SM_CLOCK)).containsExactly(LONG, LONG, LONG);
    }

    @Test
    void aNewPlanLeavesNoGapAndNoRepeat() throws Exception {
        embed(plan(POWER_USAGE, SM_CLOCK, PROF_GR_ENGINE_ACTIVE), "gpus 1");
        step(1);
        sink.clear();
        sampler.plan(plan(POWER_USAGE, FB_USED, PROF_GR_ENGINE_ACTIVE));
        sampler.poll();
        step(1);
        assertThat(kinds(POWER_USAGE)).containsExactly(DOUBLE);
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).containsExactly(DOUBLE);
        assertThat(kinds(FB_USED)).containsExactly(LONG, LONG);
        assertThat(kinds(SM_CLOCK)).isEmpty();
        assertThat(sink.events()).isEmpty();
    }

    @Test
    void profilingTroubleCostsOnlyItsFieldsAndIsRetried() throws Exception {
        embed(plan(GPU_TEMP, PROF_GR_ENGINE_ACTIVE), "gpus 1", "profiling denied");
        step(2);
        assertThat(kinds(GPU_TEMP)).containsExactly(LONG, LONG, LONG);
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).containsExactly(NOT_PERMITTED);
        world("gpus 1");
        step(5);
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).endsWith(DOUBLE);
    }

    @Test
    void aFieldThatIsRefusedOrUnknownOrABlobCostsOnlyItself() throws Exception {
        embed(
                plan(GPU_TEMP, SM_CLOCK, 205, PROF_GR_ENGINE_ACTIVE, PROF_PIPE_TENSOR_ACTIVE),
                "gpus 1",
                "profiling partial",
                "denied 100");
        step(1);
        assertThat(kinds(GPU_TEMP)).containsOnly(LONG);
        assertThat(kinds(SM_CLOCK)).containsExactly(NOT_PERMITTED);
        assertThat(kinds(205)).containsExactly(UNSUPPORTED);
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).endsWith(DOUBLE);
        assertThat(kinds(PROF_PIPE_TENSOR_ACTIVE)).containsExactly(UNSUPPORTED);
    }

    @Test
    void reportsEveryXidOnceWithItsOwnTime() throws Exception {
        connect(plan(GPU_TEMP), "mig 1 1", "xid 1 0 48 5");
        world("mig 1 1", "xid 1 0 48 5", "xid 1 0 13 20", "xid 1 0 13 21", "xid 4 7 94 22");
        step(2);
        world("mig 1 2", "xid 1 0 48 5", "xid 1 0 13 20", "xid 1 0 13 21", "xid 4 7 94 22");
        step(1);
        assertThat(sink.events(SourceEvent.Xid.class))
                .containsExactly(
                        new SourceEvent.Xid(0, 48, 5),
                        new SourceEvent.Xid(0, 13, 20),
                        new SourceEvent.Xid(0, 13, 21),
                        new SourceEvent.Xid(1, 94, 22));
    }

    @Test
    void aLostGpuStaysListedWhileTheOthersFlow() throws Exception {
        embed(plan(GPU_TEMP, DRIVER_VERSION), "gpus 2");
        sink.clear();
        world("gpus 2", "lost 1");
        step(1);
        assertThat(kinds(GPU_TEMP)).containsExactly(LONG, BLANK);
        assertThat(sink.events())
                .containsExactly(new SourceEvent.Text(1, DRIVER_VERSION, ""), new SourceEvent.GpuLost(1, true));
        world("gpus 2", "lost 0", "lost 1");
        step(10);
        world("gpus 2");
        step(1);
        assertThat(sink.events()).endsWith(new SourceEvent.GpuLost(0, false), new SourceEvent.GpuLost(1, false));
        assertThat(sink.events(SourceEvent.Discovered.class)).isEmpty();
    }

    @Test
    void aGpuLostBeforeWeCameIsReportedAndNamedWhenItReturns() throws Exception {
        connect(plan(GPU_TEMP), "gpus 2", "lost 0");
        assertThat(sink.events(SourceEvent.Discovered.class).get(0).note()).endsWith("does not answer for GPU [0]");
        assertThat(entities()).hasSize(2).startsWith(new Entity.Gpu(0, "", "", "", -1));
        assertThat(sink.events()).contains(new SourceEvent.GpuLost(0, true));
        world("gpus 2");
        step(1);
        assertThat(((Entity.Gpu) entities().get(0)).uuid()).startsWith("GPU-");
    }

    @Test
    void aGpuThatDcgmWillNotGroupCostsOnlyItselfAndIsWatchedWhenItReturns() throws Exception {
        world("gpus 2");
        dcgm = Dcgm.connect(library.library().toString(), EngineAddress.parse("127.0.0.1:1"));
        open();
        world("gpus 2", "lost 1");
        sampler.plan(plan(GPU_TEMP));
        step(1);
        assertThat(kinds(GPU_TEMP)).containsExactly(LONG, BLANK);
        assertThat(sink.events()).contains(new SourceEvent.GpuLost(1, true));
        assertThat(sink.events(SourceEvent.Watches.class)).hasSize(1);
        world("gpus 2");
        step(2);
        assertThat(valuesByEntity(GPU_TEMP)).isEqualTo(Map.of(0, 40L, 1, 41L));
    }

    @Test
    void takesMoreProfilingFieldsThanOneWatchDoes() throws Exception {
        int[] fields = IntStream.range(1001, 1100)
                .filter(id -> FieldCatalog.byId(id).isPresent())
                .toArray();
        embed(plan(fields), "gpus 1");
        step(2);
        assertThat(fields).hasSizeGreaterThan(64);
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).endsWith(DOUBLE);
    }

    @Test
    void newKindsOfEntityLeaveTheWatchesOfTheGpusAlone() throws Exception {
        embed(plan(PROF_GR_ENGINE_ACTIVE), "gpus 1", "cpus 1");
        step(2);
        sink.clear();
        sampler.plan(plan(PROF_GR_ENGINE_ACTIVE, 1100));
        step(1);
        assertThat(entities()).hasSizeGreaterThan(1);
        assertThat(kinds(PROF_GR_ENGINE_ACTIVE)).containsExactly(DOUBLE);
    }

    @Test
    void followsTheMigLayoutAndRepeatsBoardValues() throws Exception {
        embed(plan(GPU_TEMP, FB_USED), "gpus 2");
        sink.clear();
        world("gpus 2", "mig 1 1");
        step(1);
        var instance = new Entity.GpuInstance(7, (Entity.Gpu) entities().get(1), 7, "1g.10gb");
        assertThat(entities())
                .endsWith(
                        instance,
                        new Entity.ComputeInstance(7, instance, 0, "MIG-00000000-0000-0000-0000-000000000007"));
        assertThat(valuesByEntity(GPU_TEMP)).isEqualTo(Map.of(0, 40L, 1, 41L, 2, 41L, 3, 41L));
        assertThat(valuesByEntity(FB_USED)).isEqualTo(Map.of(0, 1000L, 1, 1001L, 2, 4007L, 3, 5007L));
        world("gpus 2");
        step(1);
        assertThat(entities()).hasSize(2);
    }

    @Test
    void listsLinksSwitchesAndCpusOnlyWhenTheirFieldsArePlanned() throws Exception {
        embed(plan(GPU_TEMP), "gpus 1", "switches 2", "links 1", "cpus 1");
        assertThat(entities()).hasSize(1);
        sampler.plan(plan(580, 780, 1100));
        sampler.poll();
        assertThat(entities())
                .endsWith(
                        new Entity.NvSwitch(0),
                        new Entity.NvSwitch(1),
                        new Entity.GpuLink((Entity.Gpu) entities().get(0), 0),
                        new Entity.SwitchLink(0, 0),
                        new Entity.SwitchLink(1, 0),
                        new Entity.Cpu(0, "serial"),
                        new Entity.CpuCore(0, 0),
                        new Entity.CpuCore(0, 1));
        assertThat(valuesByEntity(580)).containsOnlyKeys(3);
        assertThat(valuesByEntity(780)).containsOnlyKeys(1, 2, 4, 5).containsEntry(5, 1000L);
        assertThat(valuesByEntity(1100)).containsOnlyKeys(6, 7, 8);
    }

    @Test
    void reportsHealthAndPeersOnChangeAndOutlivesAMissingModule() throws Exception {
        embed(new SamplingPlan(TICK, Map.of(), Duration.ZERO, List.of(), false, true), "no_health");
        assertThat(sink.events(SourceEvent.Watches.class)).isEmpty();
        world("incident 3 1 10 3");
        step(8);
        world();
        step(2);
        assertThat(sink.events(SourceEvent.Watches.class))
                .extracting(SourceEvent.Watches::complaints)
                .containsExactly(
                        List.of(new SourceEvent.Watch(
                                3,
                                "PCIE",
                                false,
                                "DCGM_FR_PCI_REPLAY_RATE",
                                "GPU 3 is unwell",
                                "ISOLATE",
                                "HARDWARE_PCIE")),
                        List.of());
        assertThat(sink.events(SourceEvent.PeerLinks.class))
                .singleElement()
                .satisfies(peers -> assertThat(peers.links())
                        .hasSize(56)
                        .contains(new SourceEvent.PeerLink(0, 1, 0), new SourceEvent.PeerLink(0, 7, 3)));
    }
}

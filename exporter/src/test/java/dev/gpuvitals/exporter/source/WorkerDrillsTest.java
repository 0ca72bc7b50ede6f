package dev.gpuvitals.exporter.source;

import static dev.gpuvitals.bindings.field.FieldIds.DRIVER_VERSION;
import static dev.gpuvitals.bindings.field.FieldIds.GPU_TEMP;
import static dev.gpuvitals.bindings.field.FieldIds.POWER_USAGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.dcgm.DcgmDouble;
import dev.gpuvitals.bindings.dcgm.DcgmLogLevel;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.bindings.nvml.NvmlDouble;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.sample.SourceEvent.Discovered;
import dev.gpuvitals.exporter.sample.SourceEvent.Down;
import dev.gpuvitals.exporter.sample.SourceEvent.GpuLost;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.worker.WorkerMain;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real child JVM over the C doubles, with every deadline a tenth of its usual length. */
@Tag("slow")
class WorkerDrillsTest {
    private static final Deadlines DEADLINES = new Deadlines(Duration.ofSeconds(1));
    private static final Deadlines PATIENT = new Deadlines(Duration.ofSeconds(100));
    private static final Duration TICK = Duration.ofMillis(100);
    private static final SamplingPlan PLAN = new SamplingPlan(
            TICK, Map.of(GPU_TEMP, TICK, DRIVER_VERSION, TICK), Duration.ZERO, List.of(), false, false);

    private static DcgmDouble dcgm;
    private static NvmlDouble nvml;

    @TempDir
    Path folder;

    private final RecordingSink sink = new RecordingSink();
    private SimulatedHost host;
    private SupervisedSource source;

    /** An agent that can be killed. It prints a line once samples flow. */
    static final class Agent {
        public static void main(String[] arguments) throws InterruptedException {
            RecordingSink sink = new RecordingSink();
            new SupervisedSource(SourceSettings.fromArguments(List.of(arguments))).start(PLAN, sink);
            await(() -> !sink.samples().isEmpty());
            System.out.println("flowing");
            Thread.sleep(60_000);
        }
    }

    @BeforeAll
    static void build(@TempDir Path libraries) {
        dcgm = DcgmDouble.build(libraries.resolve("dcgm"), DcgmDouble.Release.V3_3);
        nvml = NvmlDouble.build(libraries.resolve("nvml"));
    }

    @BeforeEach
    void layOut() throws IOException {
        dcgm.control();
        nvml.control();
        host = SimulatedHost.at(folder.resolve("host")).hostDriver().build();
        Files.createDirectory(folder.resolve("work"));
    }

    @AfterEach
    void leavesNoWorkerAndNoLitter() {
        if (source != null) {
            source.close();
        }
        await(() -> workers(ProcessHandle.current()).findAny().isEmpty());
        assertThat(folder.resolve("work")).isEmptyDirectory();
    }

    @Test
    void survivesACrashLoopAndGarbageButIgnoresChatter() {
        dcgm.control("fault chatter");
        start(settings(SourceKind.DCGM), bothLibraries());
        awaitFlow();
        dcgm.control("fault segfault");
        assertThat(awaitDown(Cause.FAILED).detail()).contains("crashed", "SIGSEGV");
        ProcessHandle next = awaitWorker();
        await(() -> !next.isAlive());
        dcgm.control("fault garbage");
        await(() ->
                sink.events(Down.class).stream().anyMatch(down -> down.detail().contains("garbage")));
        dcgm.control();
        awaitFlow();
    }

    @Test
    void aRequestIsAnsweredAfterTheFieldsOnDemand() {
        start(settings(SourceKind.NVML), bothLibraries());
        source.replan(new SamplingPlan(
                TICK, Map.of(GPU_TEMP, TICK, 101, TICK), Duration.ZERO, List.of(), false, false, false, Set.of(101)));
        await(() -> !sink.samples(101).isEmpty());
        sink.clear();
        await(() -> sink.samples(GPU_TEMP).stream()
                        .filter(sample -> sample.entity() == 0)
                        .count()
                > 6);

        assertThat(source.refresh()).isTrue();
        await(() -> sink.answers() == 1);
        assertThat(sink.samples(101)).isNotEmpty();
    }

    @Test
    void replacesAWorkerThatHangsInTheDriverOrIsFrozen() throws IOException {
        start(settings(SourceKind.DCGM), bothLibraries());
        awaitFlow();
        dcgm.control("fault hang");
        assertThat(awaitDown(Cause.DRIVER_HUNG).detail()).startsWith("the driver did not answer");
        dcgm.control();
        awaitFlow();
        freeze(awaitWorker());
        assertThat(awaitDown(Cause.FAILED).detail()).contains("said nothing");
        awaitFlow();
    }

    @Test
    void waitsForALateDriverAndFollowsItToAnotherVersion() throws IOException {
        host.driver().unload();
        start(settings(SourceKind.NVML), "");
        assertThat(awaitDown(Cause.NO_DRIVER).detail()).contains("no nvidia module is loaded");
        ProcessHandle first = awaitWorker();
        Path driverRoot = Files.createDirectories(folder.resolve("host/run/nvidia/driver/usr/lib64"));
        Path library = Files.copy(Path.of(nvml.path()), driverRoot.resolve("libnvidia-ml.so.1"));
        assertThat(mappedFiles(first)).doesNotContain("libnvidia-ml");
        host.driver().load();
        awaitFlow();
        assertThat(mappedFiles(awaitWorker())).contains(library.toString());

        host.driver().unload();
        assertThat(awaitDown(Cause.NO_DRIVER).detail()).contains("was unloaded");
        await(() -> !first.isAlive());
        host.driver().load();
        awaitFlow();
        host.files().write("/sys/module/nvidia/version", "999.1\n");
        await(() ->
                sink.events(Down.class).stream().anyMatch(down -> down.detail().endsWith("changed to 999.1")));
        awaitFlow();
    }

    @Test
    void outlivesAnEngineThatIsAbsentKilledOrFrozenAndRepeatsNoXid() {
        dcgm.control("engine dead");
        start(
                new SourceSettings(
                        SourceKind.AUTO,
                        Optional.of(EngineAddress.parse("127.0.0.1:1")),
                        new HostRoot(folder.resolve("host")),
                        DcgmLogLevel.NONE),
                bothLibraries());
        awaitDown(Cause.ENGINE_UNREACHABLE);
        dcgm.control("xid 1 0 48 5");
        await(() -> !sink.events(SourceEvent.Xid.class).isEmpty());
        for (String fault : List.of("engine dead", "engine frozen")) {
            sink.clear();
            dcgm.control(fault);
            awaitDown(Cause.ENGINE_UNREACHABLE);
            dcgm.control("xid 1 0 48 5");
            await(() -> !sink.events(SourceEvent.Watches.class).isEmpty());
            assertThat(sink.events(SourceEvent.Xid.class)).isEmpty();
        }
    }

    @Test
    void autoUsesNvmlWhileALostGpuKeepsDcgmFromStarting() {
        dcgm.control("lost 1");
        nvml.control("fail 1 15");
        start(settings(SourceKind.AUTO), bothLibraries());
        assertThat(awaitDiscovered(SourceKind.NVML).note()).contains("because DCGM failed in dcgmStartEmbedded_v2");
        dcgm.control();
        nvml.control();
        assertThat(awaitDiscovered(SourceKind.DCGM).note()).isEqualTo("embedded DCGM 3.3.0");
    }

    @Test
    void autoUsesNvmlWhenDcgmKeepsCrashing() {
        dcgm.control("fault segfault");
        start(settings(SourceKind.AUTO), bothLibraries());
        assertThat(awaitDiscovered(SourceKind.NVML).note()).endsWith("kept crashing");
        awaitFlow();
    }

    @Test
    void nvmlTellsALostGpuFromOneThatOldDcgmOnlyBlanks() {
        start(settings(SourceKind.DCGM), bothLibraries());
        awaitFlow();
        dcgm.control("lost 1", "lost 2");
        nvml.control("fail 2 15");
        await(() -> !sink.events(GpuLost.class).isEmpty());
        dcgm.control();
        await(() -> sink.events(GpuLost.class).size() > 1);
        assertThat(sink.events(GpuLost.class)).containsExactly(new GpuLost(2, true), new GpuLost(2, false));
    }

    @Test
    void takesANewPlanLetsGoAndComesBack() {
        start(settings(SourceKind.NVML), bothLibraries());
        awaitFlow();
        source.replan(new SamplingPlan(TICK, Map.of(POWER_USAGE, TICK), TICK, List.of(POWER_USAGE), false, false));
        await(() -> sink.samples(POWER_USAGE).stream()
                        .map(RecordingSink.Sample::fast)
                        .distinct()
                        .count()
                == 2);
        nvml.control("hang -1 1");
        assertThat(source.release("an upgrade", Duration.ofSeconds(30))).isTrue();
        assertThat(workers(ProcessHandle.current())).isEmpty();
        assertThat(sink.events()).endsWith(new Down(Cause.RELEASED, "an upgrade"));
        nvml.control();
        sink.clear();
        source.reclaim();
        await(() -> !sink.samples(POWER_USAGE).isEmpty());
    }

    @Test
    void shutsTheLibrariesDownBeforeItEnds() throws IOException {
        dcgm.control("trace");
        start(settings(SourceKind.DCGM), bothLibraries(), PATIENT, 0);
        awaitFlow();
        assertThat(source.release("a reset", Duration.ofMinutes(1))).isTrue();
        assertThat(dcgm.takeTrace()).endsWith("dcgmStopEmbedded", "dcgmShutdown");
        source.close();

        nvml.control("trace -1 1");
        start(settings(SourceKind.NVML), bothLibraries(), PATIENT, 0);
        source.replan(new SamplingPlan(TICK, PLAN.fields(), TICK, List.of(POWER_USAGE), true, false));
        await(() -> !sink.samples(POWER_USAGE).isEmpty()
                && !sink.events(SourceEvent.Processes.class).isEmpty());
        source.close();
        assertThat(nvml.calls(-1)).filteredOn("nvmlInit_v2"::equals).hasSize(3);
        assertThat(nvml.calls(-1)).filteredOn("nvmlShutdown"::equals).hasSize(3);
    }

    @Test
    void aWorkerThatLeaksIsReplacedAndAutoTurnsToNvml() {
        dcgm.control("fault leak");
        start(settings(SourceKind.AUTO), bothLibraries(), DEADLINES, 128);
        assertThat(awaitDown(Cause.FAILED).detail()).contains("more than its 128 MiB");
        assertThat(awaitDiscovered(SourceKind.NVML).note()).endsWith("kept crashing");
        awaitFlow();
    }

    @Test
    void aBalloonIsSeenBetweenTwoHeartbeats() {
        dcgm.control("fault balloon");
        start(settings(SourceKind.DCGM), bothLibraries(), new Deadlines(Duration.ofDays(1)), 128);
        assertThat(awaitDown(Cause.FAILED).detail()).contains("more than its 128 MiB");
    }

    /** DCGM's threads map 200 MiB of stacks, and touch next to none of it. */
    @Test
    void addressSpaceThatIsNeverTouchedDoesNotCount() {
        ProcessBuilder command = WorkerCommand.of(settings(SourceKind.DCGM), PATIENT);
        command.command().add(command.command().indexOf("-cp"), "-Xss256m");
        start(command, bothLibraries(), PATIENT, 128);
        awaitFlow();
        assertThat(sink.events(Down.class)).isEmpty();
    }

    @Test
    void anUnloadableNvmlIsNoEvidenceAboutTheDriver() {
        dcgm.control("gpus 0");
        start(settings(SourceKind.DCGM), String.valueOf(dcgm.library().getParent()));
        assertThat(awaitDown(Cause.NO_LIBRARY).detail()).contains("libnvidia-ml.so", "cannot be loaded");
    }

    @Test
    void aWorkerStartedAheadOpensNoDriverUntilItIsWanted() {
        ProcessBuilder command = WorkerCommand.of(settings(SourceKind.DCGM), PATIENT);
        command.environment().put("LD_LIBRARY_PATH", bothLibraries());
        source = new SupervisedSource(command, false, PATIENT, 0, new Runner());
        source.prepare();
        ProcessHandle early = awaitWorker();
        await(() -> mappedFiles(early).contains("jna"));
        Awaitility.await()
                .during(Duration.ofSeconds(1))
                .until(() -> !mappedFiles(early).matches("(?s).*lib(dcgm|nvidia).*"));

        assertThat(source.release("paused", Duration.ofSeconds(40))).isTrue();
        source.start(PLAN, sink);
        assertThat(awaitDown(Cause.RELEASED).detail()).isEqualTo("paused");
        source.reclaim();
        awaitFlow();
    }

    @Test
    void aStuckWorkerDiesWithAKilledAgent() throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Agent.class.getName());
        command.command().addAll(settings(SourceKind.DCGM).toArguments());
        command.environment().put("LD_LIBRARY_PATH", bothLibraries());
        Process agent = command.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        try {
            assertThat(agent.inputReader().readLine()).isEqualTo("flowing");
            ProcessHandle worker = workers(agent.toHandle()).findAny().orElseThrow();
            freeze(worker); // It cannot even see its pipe close.
            agent.destroyForcibly();
            await(() -> mappedFiles(worker).isEmpty());
        } finally {
            agent.destroyForcibly();
        }
    }

    private SourceSettings settings(SourceKind kind) {
        return new SourceSettings(kind, Optional.empty(), new HostRoot(folder.resolve("host")), DcgmLogLevel.NONE);
    }

    private static String bothLibraries() {
        return dcgm.library().getParent() + ":" + nvml.folder();
    }

    private void start(SourceSettings settings, String libraryPath) {
        start(settings, libraryPath, DEADLINES, 0);
    }

    private void start(SourceSettings settings, String libraryPath, Deadlines deadlines, long budgetMib) {
        start(WorkerCommand.of(settings, deadlines), libraryPath, deadlines, budgetMib);
    }

    private void start(ProcessBuilder command, String libraryPath, Deadlines deadlines, long budgetMib) {
        command.directory(folder.resolve("work").toFile());
        command.environment().put("LD_LIBRARY_PATH", libraryPath);
        source = new SupervisedSource(command, false, deadlines, budgetMib, new Runner());
        source.start(PLAN, sink);
    }

    private void awaitFlow() {
        sink.clear();
        await(() -> sink.samples(GPU_TEMP).stream()
                        .map(RecordingSink.Sample::micros)
                        .distinct()
                        .count()
                > 16);
    }

    private Down awaitDown(Cause cause) {
        return awaitFirst(() -> sink.events(Down.class).stream().filter(down -> down.cause() == cause));
    }

    private Discovered awaitDiscovered(SourceKind kind) {
        return awaitFirst(() -> sink.events(Discovered.class).stream().filter(found -> found.source() == kind));
    }

    private static ProcessHandle awaitWorker() {
        return awaitFirst(() -> workers(ProcessHandle.current()));
    }

    private static <T> T awaitFirst(Callable<Stream<T>> candidates) {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(40))
                .pollInterval(Duration.ofMillis(30))
                .until(() -> candidates.call().findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    private static void await(Callable<Boolean> condition) {
        awaitFirst(() -> Stream.of(condition.call()).filter(met -> met));
    }

    private static Stream<ProcessHandle> workers(ProcessHandle parent) {
        return parent.children().filter(child -> procFile(child, "cmdline").contains(WorkerMain.class.getName()));
    }

    private static String mappedFiles(ProcessHandle process) {
        return procFile(process, "maps");
    }

    /** Empty once the process has ended, reaped or not. */
    private static String procFile(ProcessHandle process, String name) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), name));
        } catch (IOException gone) {
            return "";
        }
    }

    private static void freeze(ProcessHandle process) throws IOException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid())
                        .start()
                        .onExit()
                        .join()
                        .exitValue())
                .isZero();
    }
}

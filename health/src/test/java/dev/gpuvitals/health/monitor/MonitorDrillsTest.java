package dev.gpuvitals.health.monitor;

import static dev.gpuvitals.health.model.Condition.Status.FALSE;
import static dev.gpuvitals.health.model.Condition.Status.TRUE;
import static dev.gpuvitals.health.model.Condition.Status.UNKNOWN;
import static dev.gpuvitals.health.model.ConditionType.DRIVER;
import static dev.gpuvitals.health.model.ConditionType.GPU;
import static dev.gpuvitals.health.model.ConditionType.RUNTIME;
import static dev.gpuvitals.health.monitor.HealthMonitorTest.VICTIM;
import static dev.gpuvitals.health.monitor.HealthMonitorTest.XID_31;
import static dev.gpuvitals.health.monitor.HealthMonitorTest.XID_79;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.CheckSettings;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.gpu.GpuChecks;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A running monitor under storms, stuck checks, clock jumps and damaged state. */
@Tag("slow")
class MonitorDrillsTest {
    private static final Finding DOWN = Finding.of(
            Reason.RUNTIME_UNREACHABLE, Severity.CRITICAL, Instant.EPOCH, "down", List.of("refused"), "start it");

    SimulatedHost host;
    RunningMonitor.Plan plan;
    Path stateDir;

    @BeforeEach
    void layOut(@TempDir Path folder) {
        host = SimulatedHost.at(folder.resolve("host")).build();
        stateDir = folder.resolve("state");
        plan = RunningMonitor.plan(host.root(), stateDir);
    }

    @Test
    void oneFatalXidAmong800000IsCaught() throws IOException {
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(GPU, FALSE);
            try (Writer log = Files.newBufferedWriter(host.root().resolve("dev/kmsg"), StandardOpenOption.APPEND)) {
                for (int i = 0; i < 800_000; i++) {
                    log.write("4," + (10 + i) + ",1,-;" + (i == 612_345 ? XID_79 : XID_31) + "\n");
                }
            }
            running.awaitStatus(GPU, TRUE);
            running.awaitReport(
                    report -> report.findings().get(1).evidence().get(0).contains("799999 records"));
            assertThat(running.liveXids).hasValue(800_000);
            assertThat(running.opened).hasSize(1);
            assertThat(running.reports).hasSizeLessThan(200);
        }
        assertThat(Files.size(stateDir.resolve("journal"))).isLessThan(10_000);
    }

    @Test
    void aFileThatBlocksOnReadCostsOneCheckAndOneThread() throws Exception {
        Path fifo = host.root().resolve("blocks");
        assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor())
                .isZero();
        AtomicInteger started = new AtomicInteger();
        AtomicInteger others = new AtomicInteger();
        plan.checks = roster -> List.of(
                check(
                        "stuck",
                        DRIVER,
                        () -> new Outcome.Passed(started.incrementAndGet() > 1 ? "read" : Files.readString(fifo))),
                check("buggy", ConditionType.FABRIC, () -> {
                    throw new IllegalStateException("a drill");
                }),
                check("fine", RUNTIME, () -> new Outcome.Passed("run " + others.incrementAndGet())));
        try (RunningMonitor running = plan.start()) {
            running.awaitReport(
                    report -> RunningMonitor.condition(report, DRIVER).message().contains("did not finish"));
            running.awaitStatus(RUNTIME, FALSE);
            host.kmsg(XID_79);
            running.awaitStatus(GPU, TRUE);
            int before = others.get();
            await().until(() -> others.get() > before + 2);
            assertThat(started).hasValue(1);
            Files.writeString(fifo, "at last");
            running.awaitStatus(DRIVER, FALSE);
            assertThat(running.history(ConditionType.FABRIC)).containsExactly(UNKNOWN);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-400, 400})
    void aClockJumpNeitherAgesFindingsNorStallsChecks(long days) {
        AtomicLong jump = new AtomicLong();
        AtomicInteger runs = new AtomicInteger();
        plan.wall = () -> Instant.now().plus(Duration.ofDays(jump.get()));
        plan.checks =
                roster -> List.of(check("fine", RUNTIME, () -> new Outcome.Passed("run " + runs.incrementAndGet())));
        host.kmsg(XID_31);
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(GPU, FALSE);
            jump.set(days);
            int before = runs.get();
            await().until(() -> runs.get() > before + 12);
            host.kmsg(XID_79);
            running.awaitStatus(GPU, TRUE);
            assertThat(running.monitor.report().findings()).hasSize(2);
        }
    }

    @Test
    void aPolledFindingSurvivesARestartUntilItsCheckSeesTheRecovery() {
        AtomicReference<Outcome> answer = new AtomicReference<>(Outcome.failed(DOWN));
        plan.checks = roster -> List.of(check("runtime", RUNTIME, answer::get));
        try (RunningMonitor first = plan.start()) {
            first.awaitStatus(RUNTIME, TRUE);
            assertThat(first.monitor.clear(Optional.empty(), Optional.empty()))
                    .as("its check still sees it")
                    .isEmpty();
        }
        answer.set(new Outcome.Unknown("starting"));
        try (RunningMonitor second = plan.start()) {
            second.awaitStatus(GPU, FALSE);
            assertThat(second.history(RUNTIME)).containsExactly(TRUE);
            answer.set(new Outcome.Passed("up"));
            second.awaitStatus(RUNTIME, FALSE);
            assertThat(second.monitor.incidents())
                    .extracting(Incident::resolution)
                    .containsExactly("the evidence is gone");
        }
    }

    @Test
    void aMissingGpuIsRememberedAcrossARebootUntilItIsCleared() throws IOException {
        plan.checks = GpuChecks::all;
        try (RunningMonitor before = plan.start()) {
            before.awaitStatus(GPU, FALSE);
        }
        host.pci().remove(VICTIM);
        host.files().write("/proc/sys/kernel/random/boot_id", "another\n");
        try (RunningMonitor after = plan.start()) {
            assertThat(after.awaitStatus(GPU, TRUE).reason()).isEqualTo("GpuMissing");
            assertThat(after.history(GPU)).doesNotContain(FALSE);
            assertThat(after.monitor.clear(Optional.of(Reason.GPU_MISSING), Optional.empty()))
                    .hasSize(1);
            after.awaitStatus(GPU, FALSE);
        }
        assertThat(Journal.read(stateDir).gpus()).hasSize(3);
    }

    @Test
    void clearDoesNotClaimAFaultThatACheckStillSees() {
        Finding lost = Finding.of(Reason.GPU_FALLEN_OFF_BUS, Severity.CRITICAL, Instant.EPOCH, "lost", List.of(), "fix")
                .on(VICTIM);
        AtomicReference<Outcome> answer = new AtomicReference<>(Outcome.failed(lost));
        plan.checks = roster -> List.of(check("bus", GPU, answer::get));
        host.kmsg(XID_79);
        try (RunningMonitor running = plan.start()) {
            running.awaitReport(
                    report -> report.checks().stream().allMatch(check -> check.result() == CheckSummary.Result.FAILED));
            assertThat(running.monitor.clear(Optional.empty(), Optional.empty()))
                    .isEmpty();
            assertThat(running.closed).isEmpty();

            answer.set(new Outcome.Passed("back"));
            running.awaitStatus(GPU, FALSE);
        }
    }

    @Test
    void clearDoesNotClaimAGpuThatIsStillExpected() {
        CheckSettings usual = CheckSettings.DEFAULTS;
        plan.settings = new HealthSettings(
                new CheckSettings(usual.runtimeGrace(), usual.driverGrace(), OptionalInt.of(5), Optional.empty()),
                Map.of(),
                Set.of(),
                false);
        plan.checks = GpuChecks::all;
        try (RunningMonitor running = plan.start()) {
            assertThat(running.awaitStatus(GPU, TRUE).reason()).isEqualTo("GpuMissing");
            assertThat(running.monitor.clear(Optional.empty(), Optional.empty()))
                    .isEmpty();
            assertThat(running.closed).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30, 99})
    void aJournalThatIsCutShortLosesNoFault(int percent) throws IOException {
        host.kmsg(XID_79);
        try (RunningMonitor first = plan.start()) {
            first.awaitStatus(GPU, TRUE);
        }
        host.files().write("/proc/uptime", Duration.ofDays(3).toSeconds() + ".00 0.00\n");
        byte[] whole = Files.readAllBytes(stateDir.resolve("journal"));
        byte[] cut = Arrays.copyOf(whole, whole.length * percent / 100);
        Files.write(stateDir.resolve("journal"), cut);
        try (RunningMonitor second = plan.start()) {
            second.awaitStatus(GPU, TRUE);
            assertThat(second.history(GPU)).doesNotContain(FALSE);
        }
        assertThat(stateDir.resolve("journal.damaged-1")).hasBinaryContent(cut);
    }

    @Test
    void twoAgentsOnOneFolderBothSeeTheFault() throws IOException {
        try (RunningMonitor first = plan.start();
                RunningMonitor second = plan.start()) {
            host.kmsg(XID_79);
            first.awaitStatus(GPU, TRUE);
            second.awaitStatus(GPU, TRUE);
            assertThat(second.monitor.clear(Optional.empty(), Optional.empty())).hasSize(1);
        }
        assertThat(Journal.read(stateDir).faults()).hasSize(1);
    }

    private static Check check(String name, ConditionType condition, Body body) {
        return new Check() {
            @Override
            public Spec spec() {
                return new Spec(name, condition, Duration.ofMillis(100), Duration.ZERO);
            }

            @Override
            public Outcome run(Observation node) throws IOException {
                return body.run();
            }

            @Override
            public Duration deadline(Observation node) {
                return Duration.ofSeconds(name.equals("stuck") ? 1 : 30);
            }
        };
    }

    private interface Body {
        Outcome run() throws IOException;
    }
}

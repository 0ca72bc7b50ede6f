package dev.gpuvitals.health.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.driver.DriverChecks;
import dev.gpuvitals.health.gpu.GpuChecks;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Verdict;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records from two days ago, weighed against what the node shows now. */
@Tag("slow")
class LiveEvidenceTest {
    private static final PciAddress VICTIM = HealthMonitorTest.VICTIM;
    private static final String CONTAINED = "NVRM: Xid (PCI:0000:ca:00): 94, Contained: SM (0x1). RST: No, D-RST: No";
    private static final HealthSettings NO_RUNTIME = new HealthSettings(
            HealthSettings.DEFAULTS.checks(),
            Map.of(),
            Set.of("runtime-socket", "runtime-restarts", "runtime-config"),
            false);

    SimulatedHost host;
    Path stateDir;
    Snapshot journal = Snapshot.EMPTY;

    @BeforeEach
    void layOut(@TempDir Path folder) {
        host = SimulatedHost.at(folder.resolve("host"))
                .uptime(Duration.ofDays(3))
                .build();
        stateDir = folder.resolve("state");
    }

    @Test
    void anErrorCountIsAWarningOnlyWhileXid94AloneAccountsForIt() throws InterruptedException {
        assertThat(verdict(sampled(host.gpus(), 1))).isEqualTo(Verdict.UNHEALTHY);
        log(CONTAINED);
        assertThat(verdict(sampled(host.gpus(), 1))).isEqualTo(Verdict.DEGRADED);
        assertThat(verdict(sampled(host.gpus(), 0))).isEqualTo(Verdict.HEALTHY);
        log("NVRM: Xid (PCI:0000:ca:00): 48, An uncorrectable double bit error (DBE) has been detected");
        assertThat(verdict(sampled(host.gpus(), 1))).isEqualTo(Verdict.UNHEALTHY);
    }

    @Test
    void neitherAgeNorClearTurnsAContainedErrorCritical() {
        log(CONTAINED);
        RunningMonitor.Plan plan = RunningMonitor.plan(host.root(), stateDir);
        plan.checks = GpuChecks::all;
        plan.telemetry = () -> sampled(host.gpus(), 1);
        try (RunningMonitor running = plan.start()) {
            running.awaitReport(report -> report.findings().stream()
                    .anyMatch(finding -> finding.evidence().size() == 2));
            assertThat(running.monitor.clear(Optional.empty(), Optional.empty()))
                    .isEmpty();
            assertThat(running.reports).noneMatch(report -> report.status() == Verdict.UNHEALTHY);
        }
    }

    @Test
    void aFailedStartStandsWhileTheDriverOmitsThatGpu() throws InterruptedException {
        log("NVRM: GPU 0000:ca:00.0: RmInitAdapter failed! (0x24:0x72:1568)");
        assertThat(verdict(sampled(host.gpus(), 0))).isEqualTo(Verdict.HEALTHY);
        List<PciAddress> others =
                host.gpus().stream().filter(gpu -> !gpu.equals(VICTIM)).toList();
        assertThat(verdict(sampled(others, 0))).isEqualTo(Verdict.UNHEALTHY);
    }

    @Test
    void aFallStandsWhileTheGpuIsGoneFromTheBus() throws InterruptedException {
        log(HealthMonitorTest.XID_79);
        assertThat(verdict(Telemetry.OFF)).isEqualTo(Verdict.DEGRADED);
        host.pci().remove(VICTIM);
        assertThat(verdict(Telemetry.OFF)).isEqualTo(Verdict.UNHEALTHY);
    }

    @Test
    void aFirmwareTimeOutStandsWhileTheDriverHangs() throws InterruptedException {
        log("NVRM: Xid (PCI:0000:ca:00): 119, Timeout waiting for RPC from GSP!");
        assertThat(verdict(sampled(host.gpus(), 0))).isEqualTo(Verdict.DEGRADED);
        assertThat(verdict(hung(Duration.ofSeconds(10)))).isEqualTo(Verdict.UNHEALTHY);
    }

    @Test
    void doctorKeepsWhatTheAgentFoundWhileItCannotSeeForItself() throws IOException, InterruptedException {
        RunningMonitor.Plan plan = RunningMonitor.plan(host.root(), stateDir);
        plan.checks = roster -> DriverChecks.all();
        plan.telemetry = () -> hung(Duration.ofMinutes(5));
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(ConditionType.DRIVER, Condition.Status.TRUE);
        }
        assertThat(verdict(hung(Duration.ofSeconds(10)))).isEqualTo(Verdict.UNKNOWN);
        journal = Journal.read(stateDir);
        assertThat(verdict(hung(Duration.ofSeconds(10)))).isEqualTo(Verdict.UNHEALTHY);
        assertThat(verdict(sampled(host.gpus(), 0))).isEqualTo(Verdict.HEALTHY);
    }

    @Test
    void aMemoryErrorStandsAfterARestartWhileItsGpuIsSilent() {
        RunningMonitor.Plan plan = RunningMonitor.plan(host.root(), stateDir);
        plan.checks = GpuChecks::all;
        plan.telemetry = () -> sampled(host.gpus(), 1);
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(ConditionType.GPU, Condition.Status.TRUE);
        }
        List<Telemetry.Gpu> gpus = sampled(host.gpus(), 0).gpus().stream()
                .map(gpu -> gpu.pci().equals(VICTIM)
                        ? new Telemetry.Gpu(
                                0, gpu.uuid(), VICTIM, "A100", Telemetry.Presence.SILENT, Map.of(), List.of())
                        : gpu)
                .toList();
        plan.telemetry = () -> new Telemetry(Telemetry.State.UP, "", Duration.ofMinutes(1), gpus);
        try (RunningMonitor running = plan.start()) {
            Report report = running.awaitReport(latest -> latest.checks().stream()
                    .anyMatch(check -> check.detail().startsWith("no reading shows whether this is over")));
            assertThat(report.findings()).extracting(Finding::reason).containsExactly(Reason.GPU_MEMORY_ERROR);
            assertThat(running.closed).isEmpty();
        }
    }

    private static Telemetry hung(Duration lasted) {
        return new Telemetry(Telemetry.State.DRIVER_HUNG, "no call returns", lasted, List.of());
    }

    private void log(String record) {
        host.kmsg(record, Instant.now().minus(Duration.ofDays(2)));
    }

    private Verdict verdict(Telemetry telemetry) throws InterruptedException {
        return new Examiner(new HostRoot(host.root()), NO_RUNTIME, journal)
                .live(() -> telemetry, ClusterFacts.NONE)
                .report()
                .status();
    }

    private static Telemetry sampled(List<PciAddress> gpus, long errors) {
        return new Telemetry(
                Telemetry.State.UP,
                "",
                Duration.ofMinutes(1),
                gpus.stream()
                        .map(gpu -> new Telemetry.Gpu(
                                0,
                                "GPU-" + gpu,
                                gpu,
                                "A100",
                                Telemetry.Presence.UP,
                                Map.of(Telemetry.Reading.ECC_UNCORRECTABLE_VOLATILE, gpu.equals(VICTIM) ? errors : 0),
                                List.of()))
                        .toList());
    }
}

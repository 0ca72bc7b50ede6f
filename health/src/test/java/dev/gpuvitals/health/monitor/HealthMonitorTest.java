package dev.gpuvitals.health.monitor;

import static dev.gpuvitals.health.model.Condition.Status.FALSE;
import static dev.gpuvitals.health.model.Condition.Status.TRUE;
import static dev.gpuvitals.health.model.Condition.Status.UNKNOWN;
import static dev.gpuvitals.health.model.ConditionType.DEGRADED;
import static dev.gpuvitals.health.model.ConditionType.GPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.journal.Incident;
import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Verdict;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The life of a fault from the kernel log, in a running monitor. */
@Tag("slow")
class HealthMonitorTest {
    static final PciAddress VICTIM = new PciAddress(0, 0xca, 0);
    static final String XID_79 = "NVRM: Xid (PCI:0000:ca:00): 79, GPU has fallen off the bus.";
    static final String XID_31 = "NVRM: Xid (PCI:0000:ca:00): 31, pid=7, name=python, Ch 00000008";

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
    void aFatalXidRaisesTheConditionAndAnApplicationsDoesNot() {
        AtomicReference<List<String>> pods = new AtomicReference<>(List.of("ml/train-0"));
        plan.workloads = gpu -> pods.get();
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(GPU, FALSE);
            host.kmsg(XID_31);
            assertThat(running.awaitReport(report -> !report.findings().isEmpty())
                            .status())
                    .isEqualTo(Verdict.HEALTHY);
            host.kmsg(XID_79);
            assertThat(running.awaitStatus(GPU, TRUE).reason()).isEqualTo("GpuFallenOffBus");
            pods.set(List.of());
            host.kmsg("NVRM: GPU 0000:ca:00.0: GPU has fallen off the bus.");
            Report report = running.awaitReport(
                    seen -> seen.findings().get(0).evidence().size() == 2);
            assertThat(report.findings().get(0).workloads()).containsExactly("ml/train-0");
            assertThat(running.history(GPU)).containsExactly(UNKNOWN, FALSE, TRUE);
            assertThat(running.opened).hasSize(1);
        }
    }

    @Test
    void aRestartNeitherForgetsNorReplays() {
        host.kmsg(XID_79, Instant.now().minusSeconds(60));
        String id;
        try (RunningMonitor first = plan.start()) {
            first.awaitStatus(GPU, TRUE);
            assertThat(first.history(GPU)).doesNotContain(FALSE);
            assertThat(first.earlierXids).hasValue(1);
            id = first.monitor.incidents().get(0).id();
        }
        try (RunningMonitor second = plan.start()) {
            second.awaitStatus(DEGRADED, FALSE);
            assertThat(second.history(GPU)).containsExactly(TRUE);
            assertThat(second.opened).isEmpty();
            assertThat(second.earlierXids).hasValue(0);
            assertThat(second.monitor.clear(Optional.empty(), Optional.of(new PciAddress(0, 0x17, 0))))
                    .isEmpty();
            assertThat(second.monitor.clear(Optional.empty(), Optional.of(VICTIM)))
                    .hasSize(1);
            assertThat(second.closed)
                    .extracting(Incident::id, Incident::resolution)
                    .containsExactly(tuple(id, "released by `gpu-vitals clear`"));
        }
        try (RunningMonitor third = plan.start()) {
            third.monitor.sourceXid(VICTIM, 79, Instant.now().minusSeconds(60));
            third.awaitStatus(GPU, FALSE);
            assertThat(third.history(GPU)).doesNotContain(TRUE);
        }
    }

    @Test
    void aRebootReleasesTheFault() {
        host.kmsg(XID_79);
        try (RunningMonitor before = plan.start()) {
            before.awaitStatus(GPU, TRUE);
        }
        host.files().write("/proc/sys/kernel/random/boot_id", "another\n");
        host.files().write("/dev/kmsg", "");
        try (RunningMonitor after = plan.start()) {
            after.awaitStatus(GPU, FALSE);
            assertThat(after.monitor.incidents())
                    .extracting(Incident::resolution)
                    .containsExactly("the node rebooted");
            host.files().append("/dev/kmsg", "4,1,5,-;" + XID_79 + "\n");
            after.awaitStatus(GPU, TRUE);
        }
    }

    @Test
    void anOldRecordIsAWarningUntilLiveEvidenceAgrees() {
        AtomicReference<Telemetry> telemetry = new AtomicReference<>(Telemetry.OFF);
        plan.telemetry = telemetry::get;
        host.kmsg(XID_79, Instant.now().minus(Duration.ofHours(2)));
        try (RunningMonitor running = plan.start()) {
            assertThat(running.awaitStatus(DEGRADED, TRUE).reason()).isEqualTo("GpuFallenOffBus");
            running.awaitStatus(GPU, FALSE);
            telemetry.set(telemetry(Telemetry.Presence.LOST));
            running.monitor.recheck();
            running.awaitStatus(GPU, TRUE);
            await().until(() -> running.opened.size() == 2);
            assertThat(running.monitor.incidents()).hasSize(1);
        }
    }

    @Test
    void aFaultThatWasCuredBeforeTheStartIsNeverRaised() {
        AtomicInteger asked = new AtomicInteger();
        plan.telemetry = () -> asked.incrementAndGet() < 8
                ? new Telemetry(Telemetry.State.STARTING, "", Duration.ZERO, List.of())
                : telemetry(Telemetry.Presence.UP);
        host.kmsg(
                "NVRM: Xid (PCI:0000:ca:00): 119, Timeout waiting for RPC from GSP!",
                Instant.now().minusSeconds(600));
        host.kmsg("NVRM: loading " + host.driver().banner(), Instant.now().minusSeconds(300));
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(GPU, FALSE);
            assertThat(running.history(GPU)).doesNotContain(TRUE);
        }
    }

    @Test
    void anXidSeenByBothRoutesCountsOnce() {
        try (RunningMonitor running = plan.start()) {
            running.awaitStatus(GPU, FALSE);
            running.monitor.sourceXid(VICTIM, 31, Instant.now());
            host.kmsg(XID_31);
            host.kmsg(XID_31);
            await().until(() -> running.liveXids.get() == 2);
            running.monitor.sourceXid(VICTIM, 31, Instant.now());
            running.monitor.sourceXid(VICTIM, 48, Instant.now());
            assertThat(running.awaitStatus(GPU, TRUE).reason()).isEqualTo("GpuMemoryError");
            assertThat(running.liveXids).hasValue(3);
        }
    }

    @Test
    void aMismatchInTheLogAloneRaisesNothing() {
        host.kmsg(
                "NVRM: API mismatch: the client has the version 550.54.15, but\nNVRM: this kernel module has the version 535.161.08.  Please");
        try (RunningMonitor running = plan.start()) {
            assertThat(running.awaitReport(report -> report.status() == Verdict.HEALTHY)
                            .findings())
                    .isEmpty();
        }
    }

    @Test
    void aLogThatCannotBeReadIsUnknownUntilItAppears() {
        host.files().remove("/dev/kmsg");
        try (RunningMonitor running = plan.start()) {
            running.awaitReport(
                    report -> RunningMonitor.condition(report, GPU).message().contains("/dev/kmsg does not exist"));
            assertThat(running.monitor.report().status()).isEqualTo(Verdict.UNKNOWN);
            host.kmsg(XID_79);
            running.awaitStatus(GPU, TRUE);
            assertThat(running.history(GPU)).doesNotContain(FALSE);
        }
    }

    @Test
    void aHostWithNothingIsHealthy(@TempDir Path empty) {
        RunningMonitor.Plan bare = RunningMonitor.plan(empty, stateDir);
        bare.checks = Checks::all;
        try (RunningMonitor running = bare.start()) {
            assertThat(running.awaitReport(report -> report.status() == Verdict.HEALTHY)
                            .checks())
                    .extracting(CheckSummary::result)
                    .containsOnly(CheckSummary.Result.SKIPPED);
        }
    }

    @Test
    void withNoHostInSightTheSourceAloneRaisesAndClearsALostGpu(@TempDir Path empty) {
        AtomicReference<Telemetry> telemetry = new AtomicReference<>(telemetry(Telemetry.Presence.UP));
        RunningMonitor.Plan bare = RunningMonitor.plan(empty, stateDir);
        bare.checks = Checks::all;
        bare.telemetry = telemetry::get;
        try (RunningMonitor running = bare.start()) {
            running.awaitReport(report -> report.status() == Verdict.HEALTHY);
            telemetry.set(telemetry(Telemetry.Presence.LOST));
            running.monitor.recheck();
            assertThat(running.awaitStatus(GPU, TRUE).reason()).isEqualTo("GpuFallenOffBus");
            telemetry.set(telemetry(Telemetry.Presence.UP));
            running.awaitReport(report -> report.status() == Verdict.HEALTHY);
        }
    }

    private static Telemetry telemetry(Telemetry.Presence presence) {
        Telemetry.Gpu gpu = new Telemetry.Gpu(2, "GPU-2", VICTIM, "A100", presence, Map.of(), List.of());
        return new Telemetry(Telemetry.State.UP, "", Duration.ofMinutes(1), List.of(gpu));
    }
}

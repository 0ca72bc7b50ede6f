package dev.gpuvitals.health.simulated;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.bundle.Bundle;
import dev.gpuvitals.health.bundle.BundleRecorder;
import dev.gpuvitals.health.check.CheckSettings;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.journal.StateFolder;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Verdict;
import dev.gpuvitals.health.monitor.Examiner;
import dev.gpuvitals.health.monitor.HealthMonitor;
import dev.gpuvitals.health.monitor.HealthSettings;
import dev.gpuvitals.health.runtime.CriProbe;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class OutageTest {
    private static final Map<Outage, Reason> CAUSES = Map.of(
            Outage.GPU_OFF_BUS, Reason.GPU_FALLEN_OFF_BUS,
            Outage.XID_48, Reason.GPU_MEMORY_ERROR,
            Outage.DRIVER_LOSS, Reason.DRIVER_NOT_LOADED,
            Outage.RUNTIME_DOWN, Reason.RUNTIME_UNREACHABLE,
            Outage.RUNTIME_RESTART_LOOP, Reason.RUNTIME_RESTART_LOOP,
            Outage.RUNTIME_CONFIG_IGNORED, Reason.RUNTIME_CONFIG_IGNORED,
            Outage.MOUNT_NOT_SHARED, Reason.MOUNT_NOT_SHARED,
            Outage.DRIVER_MOUNT_STALE, Reason.DRIVER_MOUNT_STALE,
            Outage.VALIDATION_STALLED, Reason.VALIDATION_STALLED);

    private static final HealthSettings SETTINGS = new HealthSettings(
            new CheckSettings(
                    Duration.ofSeconds(1),
                    CheckSettings.DEFAULTS.driverGrace(),
                    OptionalInt.empty(),
                    Optional.of(SimulatedProcesses.CONTAINERD_VERSION)),
            Map.of(),
            Set.of(),
            false);

    private final Map<Outage, HealthMonitor> monitors = new EnumMap<>(Outage.class);

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        monitors.values().forEach(HealthMonitor::close);
    }

    /** The nodes run side by side, since each waits for its next poll. The restart loop would wait 15 s for its log. */
    @Test
    void eachGivesARunningAgentItsOneRootCauseUntilItIsRepaired() {
        Map<Outage, SimulatedHost> hosts = new EnumMap<>(Outage.class);
        for (Outage outage : CAUSES.keySet()) {
            if (outage == Outage.RUNTIME_RESTART_LOOP) {
                continue;
            }
            hosts.put(outage, SimulatedHost.at(folder.resolve(outage.label())).build());
            monitors.put(outage, monitor(requireNonNull(hosts.get(outage))));
        }
        awaitEach(
                (outage, report) -> assertThat(report.status()).as("%s", outage).isEqualTo(Verdict.HEALTHY));
        hosts.forEach(Outage::strike);
        awaitEach((outage, report) -> assertThat(causes(report)).containsExactly(CAUSES.get(outage)));
        hosts.forEach(Outage::repair);
        awaitEach(
                (outage, report) -> assertThat(causes(report)).as("%s", outage).isEmpty());
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            // These need the kernel log, a socket, the GPUs' readings or rails.
            names = {"GPU_OFF_BUS", "XID_48", "RUNTIME_DOWN", "NVLINK_FAILURE", "OVERHEAT", "RAIL_DOWN", "RAIL_SLOW"})
    void theEvidenceInABundleGivesTheSameFindings(Outage outage) throws IOException, InterruptedException {
        SimulatedHost host = SimulatedHost.at(folder.resolve("node")).build();
        outage.strike(host);
        BundleRecorder recorder = new BundleRecorder(host.root());
        Report report = examine(recorder.host());
        assertThat(causes(report)).containsExactly(CAUSES.get(outage));
        recorder.write(folder.resolve("bundle.tar.gz"), Instant.now(), Map.of());
        try (Bundle bundle = Bundle.open(folder.resolve("bundle.tar.gz"))) {
            assertThat(examine(bundle.host()).findings()).isEqualTo(report.findings());
        }
    }

    /** The GPUs are on neighbouring buses, as the demo's are. */
    @ParameterizedTest
    @CsvSource({"RAIL_DOWN, RailDown, 0", "RAIL_SLOW, RailSlow, 25000000000"})
    void aRailsOutageHitsTheRailOfTheThirdGpu(Outage outage, String reason, long bytesPerSecond)
            throws InterruptedException {
        SimulatedHost host = SimulatedHost.at(folder)
                .gpus(Stream.of(0x1a, 0x1b, 0x4a, 0x4b)
                        .map(bus -> new PciAddress(0, bus, 0))
                        .toList())
                .rails()
                .build();

        outage.strike(host);
        assertThat(host.rails().bytesPerSecond(2)).isEqualTo(bytesPerSecond);
        assertThat(examine(new HostRoot(folder)).findings()).singleElement().satisfies(finding -> {
            assertThat(finding.reasonName()).isEqualTo(reason);
            assertThat(finding.message()).contains("mlx5_2", "0000:4a:00");
        });

        outage.repair(host);
        assertThat(examine(new HostRoot(folder)).findings()).isEmpty();
    }

    @Test
    void eachIsFoundByItsLabel() {
        assertThat(Outage.ofLabel("xid-48")).contains(Outage.XID_48);
        assertThat(Outage.ofLabel("XID_48")).isEmpty();
    }

    private static Report examine(HostRoot host) throws InterruptedException {
        return new Examiner(host, SETTINGS, Snapshot.EMPTY).offline(Map.of()).report();
    }

    private static HealthMonitor monitor(SimulatedHost host) {
        CriProbe containerd = socket -> host.files().exists("/proc/" + SimulatedProcesses.CONTAINERD_PID)
                ? new CriProbe.Answer("containerd", SimulatedProcesses.CONTAINERD_VERSION, Optional.empty())
                : new CriProbe.Silence(CriProbe.Cause.REFUSED);
        HealthMonitor monitor = new HealthMonitor(
                new HostRoot(host.root()),
                SETTINGS,
                StateFolder.inMemory(),
                () -> Telemetry.OFF,
                ClusterFacts.NONE,
                gpu -> List.of(),
                containerd);
        monitor.start();
        return monitor;
    }

    private void awaitEach(BiConsumer<Outage, Report> expectation) {
        monitors.forEach((outage, monitor) -> await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> expectation.accept(outage, monitor.report())));
    }

    private static List<Reason> causes(Report report) {
        return report.findings().stream()
                .filter(finding -> finding.isRootCause() && finding.severity() != Severity.INFO)
                .map(Finding::reason)
                .toList();
    }
}

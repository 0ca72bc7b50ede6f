package dev.gpuvitals.health.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HitWorkloadsTest {
    private static final Instant START = Instant.parse("2026-03-01T10:00:00Z");
    private static final PciAddress FIRST = PciAddress.parse("0000:1a:00").orElseThrow();
    private static final PciAddress SECOND = PciAddress.parse("0000:4a:00").orElseThrow();
    private static final Subject RAIL =
            Subject.at(Subject.Kind.NIC, "0000:4b:00.0").orElseThrow();
    private static final Telemetry BOTH = new Telemetry(
            Telemetry.State.UP,
            "",
            Duration.ZERO,
            Stream.of(FIRST, SECOND)
                    .map(pci -> new Telemetry.Gpu(0, "", pci, "", Telemetry.Presence.UP, Map.of(), List.of(), Set.of()))
                    .toList());

    private final Map<PciAddress, List<String>> users =
            new HashMap<>(Map.of(FIRST, List.of("ml/a", "ml/b"), SECOND, List.of("4711")));
    private final HitWorkloads hit = new HitWorkloads(
            gpu -> users.getOrDefault(gpu, List.of()), (part, gpu) -> part.equals(RAIL) && gpu.equals(SECOND));

    @Test
    void aFaultHitsTheUsersOfItsGpuItsRailOrItsNode() {
        hit.look(BOTH, START);

        assertThat(hit.of(finding(Severity.CRITICAL, 0).on(FIRST), null)).containsExactly("ml/a", "ml/b");
        assertThat(hit.of(finding(Severity.WARNING, 0).about(RAIL), null)).containsExactly("4711");
        assertThat(hit.of(finding(Severity.CRITICAL, 0), null)).containsExactly("ml/a", "ml/b", "4711");
        assertThat(hit.of(finding(Severity.WARNING, 0), null)).isEmpty();
    }

    @Test
    void aJobThatDiedDuringTheGraceIsNamedButNotOneThatHadEnded() {
        hit.look(BOTH, START);
        users.clear();
        hit.look(Telemetry.OFF, START.plusSeconds(90));

        assertThat(hit.of(finding(Severity.CRITICAL, 4).about(RAIL), null)).containsExactly("4711");
        assertThat(hit.of(finding(Severity.CRITICAL, 60).on(SECOND), null)).isEmpty();
        assertThat(hit.of(finding(Severity.CRITICAL, 12).on(SECOND), null)).containsExactly("4711");
        assertThat(hit.of(finding(Severity.CRITICAL, 12).on(SECOND).withXid(79), null))
                .isEmpty();
        assertThat(hit.of(finding(Severity.INFO, 4).on(SECOND), null)).isEmpty();

        hit.look(BOTH, START.plusSeconds(3600));
        assertThat(hit.of(finding(Severity.CRITICAL, 4).on(SECOND), null)).isEmpty();
    }

    @Test
    void laterJobsAreAddedOnlyWhenAGpuIsStruckAgain() {
        hit.look(BOTH, START);
        Finding ofNode = finding(Severity.CRITICAL, 0);
        Finding ofGpu = ofNode.on(SECOND);
        List<String> dead = List.of("4710");
        List<String> again = List.of("again");

        assertThat(hit.of(ofGpu, ofGpu.withWorkloads(dead))).isEqualTo(dead);
        assertThat(hit.of(ofNode.withEvidence(again), ofNode.withWorkloads(dead)))
                .isEqualTo(dead);
        assertThat(hit.of(ofGpu.withEvidence(again), ofGpu.withWorkloads(dead))).containsExactly("4711", "4710");
    }

    @Test
    void theMonitorNamesAJobThatWasGoneBeforeItsCheckSpoke(@TempDir Path folder) {
        try (SteppedAgent agent = new SteppedAgent(folder)) {
            agent.telemetry = BOTH;
            agent.workloads = List.of("4711");
            agent.start();
            agent.pass(Duration.ofSeconds(5));
            agent.workloads = List.of();
            agent.probed = List.of(finding(Severity.CRITICAL, 0).on(SECOND));

            assertThat(agent.until(report -> !report.findings().isEmpty()).findings())
                    .singleElement()
                    .extracting(Finding::workloads)
                    .isEqualTo(List.of("4711"));
        }
    }

    private static Finding finding(Severity severity, int second) {
        return Finding.of("Broken", "GpuRuntimeUnhealthy", severity, START.plusSeconds(second), "It broke", List.of());
    }
}

package dev.gpuvitals.exporter.metrics;

import static dev.gpuvitals.exporter.render.internal.SampleFindings.EFFECT;
import static dev.gpuvitals.exporter.render.internal.SampleFindings.LOST;
import static dev.gpuvitals.exporter.render.internal.SampleFindings.SILENCE;
import static dev.gpuvitals.exporter.render.internal.SampleFindings.disk;
import static dev.gpuvitals.exporter.render.internal.SampleFindings.report;
import static dev.gpuvitals.exporter.render.internal.SampleFindings.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.text.Pages;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportPointsTest {

    @Test
    void theReleasedSeriesKeepsItsLabelsAndTheNewOneHasTheRest() {
        Report report = report(Verdict.UNHEALTHY, List.of(), LOST);

        assertThat(lines(report, "gpuvitals_finding"))
                .containsExactly("{UUID=\"\",gpu=\"\",pci_bus_id=\"00000000:4A:00.0\",reason=\"GpuFallenOffBus\","
                        + "root=\"true\",severity=\"critical\"} 1.0");
        assertThat(lines(report, "gpuvitals_finding_detail"))
                .singleElement()
                .asString()
                .contains(
                        "action=\"reboot\"", "xid=\"79\"", "subject=\"\"", "subject_kind=\"gpu\"", "silenced=\"false\"")
                .contains("condition=\"GpuUnhealthy\"", "runbook=\"gpufallenoffbus\"");
        assertThat(lines(report, "gpuvitals_condition")).contains("{condition=\"DiskProblem\",status=\"false\"} 1.0");
    }

    @Test
    void findingsThatTheReleasedLabelsCannotTellApartGiveOneSeries() {
        Subject first = Subject.at(Subject.Kind.NIC, "0000:0c:00.0").orElseThrow();
        Subject second = Subject.at(Subject.Kind.NIC, "0000:0c:00.1").orElseThrow();
        Report report = report(
                Verdict.UNHEALTHY,
                List.of(),
                site("PortDown", "NicProblem", first.knownAs("mlx4_0/1", null, null)),
                site("PortDown", "NicProblem", first.knownAs("mlx4_0/2", null, null)),
                site("PortDown", "NicProblem", second),
                disk("sda"),
                disk("sdb\u0001"),
                disk("sdb\u0002"),
                site("Unhealthy", "KubeletProblem", Subject.NODE),
                site("Unhealthy", "DockerProblem", Subject.NODE));

        assertThat(lines(report, "gpuvitals_finding"))
                .hasSize(4)
                .doesNotHaveDuplicates()
                .anyMatch(line -> line.contains("0C:00.1"));
        assertThat(lines(report, "gpuvitals_finding_detail"))
                .hasSize(7)
                .doesNotHaveDuplicates()
                .allMatch(line -> line.contains("runbook=\"siterule\""))
                .noneMatch(line -> line.contains("\u0001"));
    }

    @Test
    void aSilencedFindingIsInfoToTheReleasedAlerts() {
        Report report =
                report(Verdict.HEALTHY, List.of(SILENCE), LOST.withSilence(SILENCE), EFFECT.withSilence(SILENCE));

        assertThat(lines(report, "gpuvitals_finding")).hasSize(2).allMatch(line -> line.contains("severity=\"info\""));
        assertThat(lines(report, "gpuvitals_finding_detail"))
                .hasSize(2)
                .allMatch(line -> line.contains("severity=\"critical\"") && line.contains("silenced=\"true\""));
        assertThat(lines(report, "gpuvitals_silence_end_timestamp_seconds"))
                .singleElement()
                .asString()
                .contains("by=\"ann\"", "why=\"RMA 7\\nHEALTHY: \ufffd[2J\"")
                .endsWith(" " + (double) SILENCE.until().getEpochSecond());
    }

    @Test
    void aFloodOfSubjectsHidesNeitherAnotherReasonNorOneThatIsNotSilenced() {
        Finding[] findings = Stream.concat(
                        IntStream.range(0, 2 * ReportPoints.MAX_FINDINGS_OF_A_REASON)
                                .mapToObj(n -> disk("disk" + n).withSilence(SILENCE)),
                        Stream.of(disk("sda"), LOST))
                .toArray(Finding[]::new);

        assertThat(lines(report(Verdict.UNHEALTHY, List.of(), findings), "gpuvitals_finding_detail"))
                .hasSize(ReportPoints.MAX_FINDINGS_OF_A_REASON + 1)
                .anyMatch(line -> line.contains("subject=\"sda\""))
                .anyMatch(line -> line.contains("GpuFallenOffBus"));
    }

    @Test
    void aFindingHasItsExactStartAndTheEarlierOfTwoThatShareASeries() {
        Instant start = Instant.parse("2026-03-01T10:00:00.125Z");
        Report report = report(
                Verdict.UNHEALTHY,
                List.of(),
                disk("sdb\u0001").withSince(start.plusSeconds(1)),
                disk("sdb\u0002").withSince(start),
                disk("sdb\u0003").withSince(start.plusSeconds(2)),
                LOST.withSince(Instant.EPOCH.plusSeconds(400)));

        assertThat(lines(report, "gpuvitals_finding_since_timestamp_seconds"))
                .singleElement()
                .asString()
                .endsWith(" " + start.toEpochMilli() / 1e3);
    }

    @Test
    void workloadsAreBoundedTextAndServedOnlyWhereTheyAreMapped() {
        List<String> many = IntStream.range(0, 32).mapToObj(n -> "ml/" + n).toList();
        Finding[] findings = Stream.concat(
                        Stream.of(LOST.withWorkloads(List.of("a\"\u001b"))),
                        IntStream.range(0, 40).mapToObj(n -> disk("disk" + n).withWorkloads(many)))
                .toArray(Finding[]::new);
        Report report = report(Verdict.UNHEALTHY, List.of(), findings);

        assertThat(lines(report, "gpuvitals_finding_workload_info"))
                .hasSize(ReportPoints.MAX_WORKLOADS)
                .anyMatch(line -> line.contains("workload=\"a\\\"\ufffd\",xid=\"79\""));
        assertThat(ReportPoints.of(report, new GpuTags(List.of()), false))
                .noneMatch(point -> point.metric() == Metric.FINDING_WORKLOAD);
    }

    private static List<String> lines(Report report, String name) {
        return Pages.render(page -> new MeterText().write(page, ReportPoints.of(report, new GpuTags(List.of()), true)))
                .lines()
                .filter(line -> line.startsWith(name + "{"))
                .map(line -> line.substring(name.length()))
                .toList();
    }
}

package dev.gpuvitals.health.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Verdict;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    private static final PciAddress ONE = new PciAddress(0, 0x17, 0);
    private static final PciAddress OTHER = new PciAddress(0, 0x65, 0);

    @Test
    void oneFaultGivesOneCauseAndItsEffectsConditionsNameIt() {
        Report report = report(
                critical(Reason.VALIDATION_STALLED),
                critical(Reason.DRIVER_NOT_LOADED),
                critical(Reason.MOUNT_NOT_SHARED));
        assertThat(report.findings())
                .extracting(Finding::causedBy)
                .containsExactly(null, Reason.MOUNT_NOT_SHARED, Reason.MOUNT_NOT_SHARED);
        assertThat(report.conditions().stream().filter(condition -> condition.status() == Condition.Status.TRUE))
                .extracting(Condition::reason, Condition::message)
                .containsExactly(
                        tuple("DriverNotLoaded", "DRIVER_NOT_LOADED. Root cause: MountNotShared: MOUNT_NOT_SHARED."),
                        tuple("MountNotShared", "MOUNT_NOT_SHARED."));
    }

    @Test
    void aLostGpuExplainsOnlyItsOwnErrors() {
        Report report = report(
                critical(Reason.GPU_FALLEN_OFF_BUS).on(ONE),
                critical(Reason.GPU_XID_ERROR).on(ONE),
                critical(Reason.GPU_XID_ERROR).on(OTHER));
        assertThat(report.findings())
                .filteredOn(Finding::isRootCause)
                .extracting(Finding::pci)
                .containsExactly(ONE, OTHER);
        assertThat(report.conditions().get(0).message()).endsWith("And 1 other cause.");
    }

    @Test
    void aWarningHidesNoCriticalFindingButRuncAsTheDefaultExplainsAStall() {
        Finding stall = critical(Reason.VALIDATION_STALLED);
        assertThat(report(finding(Reason.GPU_FALLEN_OFF_BUS, Severity.WARNING), stall)
                        .findings())
                .allMatch(Finding::isRootCause);
        assertThat(report(finding(Reason.NVIDIA_RUNTIME_NOT_DEFAULT, Severity.WARNING), stall)
                        .findings())
                .extracting(Finding::causedBy)
                .containsExactly(null, Reason.NVIDIA_RUNTIME_NOT_DEFAULT);
    }

    @Test
    void aDeadRuntimeExplainsAMissingDriverOnlyUnderAStalledOperator() {
        Finding runtime = critical(Reason.RUNTIME_UNREACHABLE);
        Finding driver = critical(Reason.DRIVER_NOT_LOADED);
        assertThat(report(runtime, driver).findings()).allMatch(Finding::isRootCause);
        assertThat(report(runtime, driver, critical(Reason.VALIDATION_STALLED)).findings())
                .filteredOn(Finding::isRootCause)
                .containsExactly(runtime);
    }

    @Test
    void whatCannotBeSeenIsUnknownButAFaultIsStillAFault() {
        Map<ConditionType, String> unseen = Map.of(ConditionType.GPU, "no permission");
        assertThat(new Diagnosis(List.of()).report(List.of(), unseen).status()).isEqualTo(Verdict.UNKNOWN);
        assertThat(new Diagnosis(List.of(critical(Reason.GPU_MISSING)))
                        .report(List.of(), unseen)
                        .conditions()
                        .get(0)
                        .status())
                .isEqualTo(Condition.Status.TRUE);
    }

    @Property(seed = "3", tries = 300)
    void everyEffectPointsAtARootThatStands(@ForAll @Size(max = 12) List<Reason> reasons, @ForAll long seed) {
        Random random = new Random(seed);
        List<Finding> raw = reasons.stream()
                .map(reason -> finding(reason, List.of(Severity.values()).get(random.nextInt(3)))
                        .on(Arrays.asList(ONE, OTHER, null).get(random.nextInt(3)))
                        .withCause(random.nextInt(4) == 0 ? reasons.get(random.nextInt(reasons.size())) : null))
                .toList();
        List<Finding> findings = new Diagnosis(raw).findings();
        Set<Reason> roots = findings.stream()
                .filter(Finding::isRootCause)
                .map(Finding::reason)
                .collect(Collectors.toSet());
        assertThat(findings)
                .extracting(Finding::key)
                .containsExactlyInAnyOrderElementsOf(
                        raw.stream().map(Finding::key).distinct().toList());
        assertThat(findings).allMatch(finding -> finding.isRootCause() || roots.contains(finding.causedBy()));
        assertThat(findings.stream().anyMatch(finding -> finding.isRootCause() && finding.severity() != Severity.INFO))
                .isEqualTo(raw.stream().anyMatch(finding -> finding.severity() != Severity.INFO));
    }

    private static Report report(Finding... findings) {
        return new Diagnosis(List.of(findings)).report(List.of(), Map.of());
    }

    private static Finding critical(Reason reason) {
        return finding(reason, Severity.CRITICAL);
    }

    private static Finding finding(Reason reason, Severity severity) {
        return Finding.of(reason, severity, Instant.EPOCH, reason.name(), List.of("evidence"), "remedy");
    }
}

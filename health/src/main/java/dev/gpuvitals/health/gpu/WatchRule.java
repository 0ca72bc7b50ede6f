package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.Telemetry.Watch;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns the complaints of DCGM's health watches into findings, as {@link WatchTable} says. */
final class WatchRule implements ReadingsCheck.Rule {
    /** DCGM looks a minute back in samples that may be 30 s apart. Links train in less. */
    static final Duration LASTING = Duration.ofMinutes(2);

    private static final int MAX_VERDICTS = 256;

    /** Since when each GPU has had each kind of complaint without a break. */
    private final Map<PciAddress, Map<String, Duration>> complaining = new HashMap<>();

    /** A busy GPU always has some harmless complaint. */
    private final Map<Watch, WatchTable.Verdict> verdicts = new HashMap<>();

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.HEALTH_WATCHES);
    }

    @Override
    public boolean appliesTo(Gpu gpu) {
        return !gpu.silent().contains(Reading.HEALTH_WATCHES);
    }

    /** A new engine needs a minute of samples before it complains of a rate. */
    @Override
    public Duration warmUp(Gpu gpu) {
        return LASTING.plusMinutes(1);
    }

    @Override
    public void forget() {
        complaining.clear();
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) {
        if (verdicts.size() > MAX_VERDICTS) {
            verdicts.clear();
        }
        Duration now = node.telemetry().lasted();
        Map<String, Duration> before = complaining.getOrDefault(gpu.pci(), Map.of());
        Map<String, Duration> since = new HashMap<>();
        Map<Reason, List<Complaint>> faults = new EnumMap<>(Reason.class);
        for (Watch watch : gpu.watches()) {
            WatchTable.Verdict verdict = verdicts.computeIfAbsent(watch, WatchTable::of);
            String evidence = watch.system() + " watch: " + watch.message();
            boolean fault = switch (verdict.when()) {
                case NEVER -> false;
                case AT_ONCE -> true;
                case LASTING -> {
                    // Its numbers change from one check to the next.
                    String kind = watch.code() + watch.message().replaceAll("[\\d.]", "");
                    Duration first = since.computeIfAbsent(kind, seen -> before.getOrDefault(seen, now));
                    yield now.minus(first).compareTo(LASTING) >= 0;
                }
            };
            if (fault) {
                faults.computeIfAbsent(verdict.reason(), none -> new ArrayList<>())
                        .add(new Complaint(
                                watch.code(), watch.failed() && verdict.severity() == Severity.CRITICAL, evidence));
            }
        }
        complaining.put(gpu.pci(), since);
        List<Finding> findings = new ArrayList<>();
        faults.forEach((reason, complaints) -> findings.add(finding(node, gpu.pci(), reason, complaints)));
        return findings;
    }

    private static Finding finding(Observation node, PciAddress gpu, Reason reason, List<Complaint> complaints) {
        Finding finding = Finding.of(
                reason,
                complaints.stream().anyMatch(Complaint::critical) ? Severity.CRITICAL : Severity.WARNING,
                node.now(),
                "DCGM's health watch reports "
                        + complaints.stream().map(Complaint::code).distinct().collect(Collectors.joining(", "))
                        + " on GPU " + gpu,
                complaints.stream().map(Complaint::evidence).toList(),
                "When the GPU is idle, run `dcgmi diag -r 2` on it, and give the result to the hardware vendor if it"
                        + " fails.");
        return switch (reason) {
            case GPU_MEMORY_ERROR -> Remedies.replaceGpu(finding);
            case NVLINK_ERROR -> finding.withRemedy(Action.RESET_GPU, Remedies.retrain(gpu));
            default -> finding;
        };
    }

    private record Complaint(String code, boolean critical, String evidence) {}
}

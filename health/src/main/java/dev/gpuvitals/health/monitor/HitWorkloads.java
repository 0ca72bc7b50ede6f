package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the workloads that a finding hit. A job can die of a fault before the check's grace is over, so the GPUs' recent
 * users are remembered. The monitor's thread owns it.
 */
final class HitWorkloads {
    private static final int MAX_NAMED = 32;

    /** Half of the time between two readings of the kubelet or the job files. */
    private static final Duration LOOK = Duration.ofSeconds(5);

    /** How long a fault can precede its finding's start: a polled check's usual period, and one look. */
    private static final Duration UNNOTICED = Duration.ofSeconds(15);

    private static final Duration KEPT = Duration.ofMinutes(10);

    private final Function<PciAddress, List<String>> users;
    private final BiPredicate<Subject, PciAddress> serves;
    private final Map<PciAddress, Map<String, Instant>> lastSeen = new TreeMap<>();

    /** {@code serves} tells whether a GPU depends on a NIC or a bridge. */
    HitWorkloads(Function<PciAddress, List<String>> users, BiPredicate<Subject, PciAddress> serves) {
        this.users = users;
        this.serves = serves;
    }

    /** Notes who uses each GPU. Call it every five seconds. */
    void look(Telemetry telemetry, Instant now) {
        meet(telemetry);
        Instant oldest = now.minus(KEPT);
        lastSeen.forEach((gpu, names) -> {
            users.apply(gpu).forEach(name -> names.put(name, now));
            names.values().removeIf(at -> at.isBefore(oldest) || at.isAfter(now));
        });
    }

    /** Learns of the GPUs. One that is lost later stays known. */
    void meet(Telemetry telemetry) {
        telemetry.gpus().forEach(gpu -> lastSeen.computeIfAbsent(gpu.pci(), pci -> new LinkedHashMap<>()));
    }

    /** {@code was} is the finding as it was last reported, whose names stay. */
    List<String> of(Finding finding, @Nullable Finding was) {
        List<String> named = was == null ? List.of() : was.workloads();
        boolean struckAgain = was != null && isOfGpu(finding) && !was.evidence().equals(finding.evidence());
        List<PciAddress> gpus = named.isEmpty() || struckAgain ? gpusOf(finding) : List.of();
        // An application's own error is not laid at the door of the job before it.
        boolean looksBack = was == null && finding.severity() != Severity.INFO;
        Stream<String> hit = gpus.stream()
                .flatMap(gpu ->
                        Stream.concat(users.apply(gpu).stream(), looksBack ? usersAt(gpu, finding) : Stream.empty()));
        return Stream.concat(Stream.concat(finding.workloads().stream(), hit), named.stream())
                .distinct()
                .limit(MAX_NAMED)
                .toList();
    }

    private Stream<String> usersAt(PciAddress gpu, Finding finding) {
        // An Xid has the time of its log line.
        Duration margin = finding.xid() == null ? UNNOTICED : LOOK;
        return lastSeen.getOrDefault(gpu, Map.of()).entrySet().stream()
                .filter(seen -> !seen.getValue().plus(margin).isBefore(finding.since()))
                .map(Map.Entry::getKey);
    }

    private List<PciAddress> gpusOf(Finding finding) {
        if (isOfGpu(finding)) {
            return Stream.ofNullable(finding.pci()).toList();
        }
        if (!finding.workloads().isEmpty() || finding.severity() == Severity.INFO) {
            return List.of();
        }
        List<PciAddress> served = lastSeen.keySet().stream()
                .filter(gpu -> serves.test(finding.subject(), gpu))
                .toList();
        return served.isEmpty() && finding.severity() == Severity.CRITICAL ? List.copyOf(lastSeen.keySet()) : served;
    }

    private static boolean isOfGpu(Finding finding) {
        return finding.subject().kind() == Subject.Kind.GPU;
    }
}

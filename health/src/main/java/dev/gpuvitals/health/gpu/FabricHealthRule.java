package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.fabric.internal.FabricMode;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What the NVLink fabric says of each GPU that has registered with it, as {@link FabricFault} reads it. */
final class FabricHealthRule implements ReadingsCheck.Rule {
    /** Longer than one sample lasts, since a change of partitions passes through these states. */
    static final Duration GRACE = Duration.ofSeconds(10);

    private static final long JOINED = 3;

    /** Since when each GPU has had each fault without a break. */
    private final Map<PciAddress, Map<FabricFault, Duration>> faultySince = new HashMap<>();

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.FABRIC_HEALTH_MASK);
    }

    @Override
    public void forget() {
        faultySince.clear();
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) throws IOException {
        long mask = gpu.reading(Reading.FABRIC_HEALTH_MASK).orElse(0);
        // The mask means nothing until the GPU has an answer from the fabric manager.
        List<FabricFault> shown = gpu.reading(Reading.FABRIC_STATUS).orElse(JOINED) < JOINED
                ? List.of()
                : FabricFault.in(
                        mask, gpu.reading(Reading.FABRIC_HEALTH_SUMMARY).orElse(0));
        Duration now = node.telemetry().lasted();
        Map<FabricFault, Duration> since = faultySince.computeIfAbsent(gpu.pci(), first -> new HashMap<>());
        since.keySet().retainAll(shown);
        Map<FabricFault.Kind, List<FabricFault>> faults = new EnumMap<>(FabricFault.Kind.class);
        for (FabricFault fault : shown) {
            boolean lasted =
                    now.minus(since.computeIfAbsent(fault, seen -> now)).compareTo(WatchRule.LASTING) >= 0
                            || standing.stream().anyMatch(old -> old.message().contains(fault.words()));
            if ((lasted || !fault.passing())
                    && !(fault.fitsIdlePartition() && node.get(FabricMode.FACT).isPartitioned())) {
                faults.computeIfAbsent(fault.kind(), none -> new ArrayList<>()).add(fault);
            }
        }
        return faults.entrySet().stream()
                .map(each -> finding(node, gpu.pci(), mask, each.getKey(), each.getValue()))
                .toList();
    }

    private static Finding finding(
            Observation node, PciAddress gpu, long mask, FabricFault.Kind kind, List<FabricFault> faults) {
        String words = faults.stream().map(FabricFault::words).distinct().collect(Collectors.joining(" and "));
        return LaterReasons.finding(
                kind.reason,
                kind.severity,
                node.now(),
                "GPU " + gpu + " " + words,
                List.of("fabric health mask: 0x" + Long.toHexString(mask)),
                kind.remedy.replace("RESET", Remedies.reset(gpu)));
    }
}

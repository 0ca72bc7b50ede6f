package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.fabric.internal.FabricMode;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds a GPU of a multi-node NVLink system that is in another domain or clique than the rest of its tray. The driver
 * gives such GPUs no NVLink path to each other. It is only a warning, since a site may divide a tray on purpose.
 */
final class LinkDomainRule implements ReadingsCheck.Rule {
    /** A tray's GPUs move to a new partition one by one. */
    static final Duration GRACE = Duration.ofSeconds(30);

    private static final long JOINED = 3;

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.FABRIC_CLIQUE);
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) throws IOException {
        Optional<Place> own = placeOf(gpu);
        if (own.isEmpty() || !isAnyElsewhere(node, own.get())) {
            return List.of();
        }
        Map<Place, Long> sizes = node.telemetry().gpus().stream()
                .flatMap(any -> placeOf(any).stream())
                .collect(Collectors.groupingBy(place -> place, Collectors.counting()));
        long most = sizes.values().stream().max(Long::compare).orElse(0L);
        List<Place> larger = sizes.keySet().stream()
                .filter(place -> !place.equals(own.get()) && sizes.getOrDefault(place, 0L) == most)
                .toList();
        if (larger.isEmpty() || node.get(FabricMode.FACT).isPartitioned()) {
            return List.of();
        }
        boolean sameDomain =
                larger.stream().allMatch(place -> place.cluster() == own.get().cluster());
        String others = larger.stream()
                .map(Place::clique)
                .distinct()
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.joining(", "));
        return List.of(LaterReasons.finding(
                "NvLinkDomainSplit",
                Severity.WARNING,
                node.now(),
                "GPU " + gpu.pci() + " is in another NVLink " + (sameDomain ? "clique" : "domain")
                        + " than other GPUs of this node, so it has no NVLink path to them",
                List.of(
                        sameDomain
                                ? "its clique is " + own.get().clique() + "; theirs: " + others
                                : "its cluster UUID differs from theirs"),
                "Compare `nvidia-smi -q | grep -E 'CliqueId|ClusterUUID'`. Put the node's GPUs in one"
                        + " partition in the rack's NVLink controller (NMX-C), then "
                        + Remedies.reset(gpu.pci()) + "."));
    }

    private static boolean isAnyElsewhere(Observation node, Place own) {
        for (Gpu other : node.telemetry().gpus()) {
            if (!placeOf(other).orElse(own).equals(own)) {
                return true;
            }
        }
        return false;
    }

    private static Optional<Place> placeOf(Gpu gpu) {
        long cluster = gpu.reading(Reading.FABRIC_CLUSTER).orElse(0);
        return gpu.presence() == Presence.UP
                        && cluster != 0
                        && gpu.reading(Reading.FABRIC_STATUS).orElse(0) == JOINED
                ? Optional.ofNullable(gpu.readings().get(Reading.FABRIC_CLIQUE))
                        .map(clique -> new Place(cluster, clique))
                : Optional.empty();
    }

    private record Place(long cluster, long clique) {}
}

package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.driver.DriverGpus;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a GPU whose link trained to fewer lanes than its like in the same node. Link speed is not judged, since it falls
 * whenever a GPU idles.
 */
final class LinkWidthCheck implements Check {
    private static final Spec SPEC =
            new Spec("pcie-width", ConditionType.DEGRADED, Duration.ofSeconds(30), Duration.ofSeconds(20));

    /** A virtual machine or a dead device shows 0, 63 or 255. */
    private static final Set<String> WIDTHS = Set.of("1", "2", "4", "8", "12", "16", "32");

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Map<PciDevice, Integer> widths = new LinkedHashMap<>();
        Map<Integer, Integer> widestOfModel = new HashMap<>();
        for (PciDevice gpu : node.get(DriverGpus.FACT)) {
            width(node.host(), gpu.file("current_link_width")).ifPresent(lanes -> {
                widths.put(gpu, lanes);
                widestOfModel.merge(gpu.deviceId(), lanes, Math::max);
            });
        }
        if (widths.isEmpty()) {
            return new Outcome.Skipped("no GPU shows its PCIe link");
        }
        List<Finding> findings = new ArrayList<>();
        for (Map.Entry<PciDevice, Integer> link : widths.entrySet()) {
            PciDevice gpu = link.getKey();
            int lanes = link.getValue();
            int widest = widestOfModel.getOrDefault(gpu.deviceId(), lanes);
            // The folder above a device is the port that it is plugged into.
            if (lanes < widest
                    && lanes < width(node.host(), gpu.file("max_link_width")).orElse(0)
                    && lanes < width(node.host(), gpu.file("../max_link_width")).orElse(widest)) {
                findings.add(finding(node, gpu, lanes, widest));
            }
        }
        return Outcome.of(findings, "no GPU's link is narrower than its slot and its neighbours");
    }

    private static Optional<Integer> width(HostRoot host, String file) throws IOException {
        try {
            return host.value(file).filter(WIDTHS::contains).map(Integer::valueOf);
        } catch (AccessDeniedException denied) {
            throw denied;
        } catch (IOException noLinkData) {
            return Optional.empty(); // Some kernels answer EINVAL for a device with no PCIe capability.
        }
    }

    private static Finding finding(Observation node, PciDevice gpu, int lanes, int widest) {
        return Finding.of(
                        Reason.PCIE_LINK_DEGRADED,
                        Severity.WARNING,
                        node.now(),
                        "GPU " + gpu.address() + " runs on " + lanes + " PCIe lanes, while others of its model have "
                                + widest,
                        List.of(gpu.file("current_link_width") + " is " + lanes),
                        "At the next maintenance, power-cycle the node so that the link trains again. If it stays"
                                + " narrow, have the GPU and its riser reseated.")
                .on(gpu.address());
    }
}

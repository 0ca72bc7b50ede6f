package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Mode;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Presence;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.Telemetry.Watch;
import dev.gpuvitals.health.fabric.internal.FabricMode;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.operator.OperatorState;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the NVLinks that are down and ought not to be. Many boards leave links unused, so a link counts only if it was
 * up before, or if the GPU has more links down than another of its model. NVML gives the links as a reading, and DCGM
 * as complaints of its health watch.
 */
final class DownLinkRule implements ReadingsCheck.Rule {
    private static final Pattern LINK = Pattern.compile("\\blink (\\d{1,3}) is currently down");

    /** Modules on a board that wires their links, where no bridge can be missing. */
    private static final Pattern ON_A_BOARD = Pattern.compile("SXM|HBM3");

    /** P100 and V100 modules are wired to each other unevenly: four V100s of a board of eight use 4, 4, 5 and 5. */
    private static final String UNEVEN_MESH = "SXM2";

    private static final int UNNUMBERED = -1;
    private static final long JOINING = 2;
    private static final long JOINED = 3;

    /** The links of each GPU that have been down at every look. */
    private final Map<PciAddress, Set<Integer>> neverUp = new HashMap<>();

    private final Map<PciAddress, Map<Integer, Duration>> downSince = new HashMap<>();

    @Override
    public Set<Reading> readings() {
        return Set.of(Reading.NVLINKS_DOWN, Reading.HEALTH_WATCHES);
    }

    @Override
    public boolean appliesTo(Gpu gpu) {
        return gpu.readings().containsKey(Reading.NVLINKS_DOWN) || !gpu.silent().contains(Reading.HEALTH_WATCHES);
    }

    @Override
    public boolean seesAll(Observation node, Gpu gpu) {
        return !gpu.silent().containsAll(readings());
    }

    @Override
    public void forget() {
        neverUp.clear();
        downSince.clear();
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu, List<Finding> standing) throws IOException {
        Set<Integer> links = faulty(node, gpu, standing);
        if (links.isEmpty()) {
            return List.of();
        }
        return List.of(Finding.of(
                Reason.NVLINK_ERROR,
                Severity.WARNING,
                node.now(),
                "GPU " + gpu.pci() + " has " + (links.size() == 1 ? "an NVLink" : links.size() + " NVLinks") + " down",
                links.stream().map(DownLinkRule::evidence).toList(),
                Remedies.retrain(gpu.pci())));
    }

    private static String evidence(int link) {
        return (link == UNNUMBERED ? "an NVLink" : "NVLink " + link) + " is down, and ought to be up";
    }

    private Set<Integer> faulty(Observation node, Gpu gpu, List<Finding> standing) throws IOException {
        // While any GPU is in MIG mode NVML calls links down that are well, and DCGM calls none down.
        for (Gpu any : node.telemetry().gpus()) {
            if (any.reading(Reading.MIG_MODE).orElse(0) > 0) {
                downSince.remove(gpu.pci());
                return Set.of();
            }
        }
        Set<Integer> down = down(gpu);
        Duration now = node.telemetry().lasted();
        Set<Integer> unused = neverUp.computeIfAbsent(gpu.pci(), first -> new HashSet<>(down));
        unused.retainAll(down);
        Map<Integer, Duration> since = downSince.computeIfAbsent(gpu.pci(), first -> new HashMap<>());
        since.keySet().retainAll(down);
        down.forEach(link -> since.putIfAbsent(link, now));
        if (down.isEmpty() || !mayExpectLinks(node, gpu)) {
            return Set.of();
        }
        boolean odd = !mayLackBridge(node, gpu, down)
                && hasMoreDownThanAnother(node, gpu, down)
                && !node.get(OperatorState.FACT).settling();
        Set<Integer> faulty = new TreeSet<>();
        since.forEach((link, first) -> {
            boolean lasted = node.mode() != Mode.CONTINUOUS || now.minus(first).compareTo(WatchRule.LASTING) >= 0;
            boolean stands =
                    standing.stream().anyMatch(finding -> finding.evidence().contains(evidence(link)));
            if (stands || (lasted && (odd || !unused.contains(link)))) {
                faulty.add(link);
            }
        });
        return faulty;
    }

    /** A GPU that has yet to join is left to the fabric manager, which trains links only for active partitions. */
    private static boolean mayExpectLinks(Observation node, Gpu gpu) throws IOException {
        long fabric = gpu.reading(Reading.FABRIC_STATUS).orElse(0);
        return fabric == JOINED
                || (fabric != JOINING && !node.get(FabricMode.FACT).isPartitioned());
    }

    /** Neither source says how many links there are, so a card whose first links are all down may have none up. */
    private static boolean mayLackBridge(Observation node, Gpu gpu, Set<Integer> down) throws IOException {
        return down.size() > 1
                && Collections.max(down) == down.size() - 1
                && node.telemetry().gpus().stream()
                        .noneMatch(any -> any.model().equals(gpu.model())
                                && any.reading(Reading.FABRIC_STATUS).orElse(0) == JOINED)
                && !ON_A_BOARD.matcher(gpu.model()).find()
                && node.get(HostFacts.PCI).switches().isEmpty();
    }

    private boolean hasMoreDownThanAnother(Observation node, Gpu gpu, Set<Integer> down) {
        // A guest with part of a mesh has links down on every GPU, so only one with none shows what to expect.
        int most = gpu.model().contains(UNEVEN_MESH) ? 0 : down.size() - 1;
        return node.telemetry().gpus().stream()
                .anyMatch(other -> other.presence() == Presence.UP
                        && appliesTo(other)
                        && other.model().equals(gpu.model())
                        && down(other).size() <= most);
    }

    private static Set<Integer> down(Gpu gpu) {
        Set<Integer> down = new HashSet<>();
        for (long bits = gpu.reading(Reading.NVLINKS_DOWN).orElse(0); bits != 0; bits &= bits - 1) {
            down.add(Long.numberOfTrailingZeros(bits));
        }
        for (Watch watch : gpu.watches()) {
            if (watch.code().equals("DCGM_FR_NVLINK_DOWN")) {
                down.add(numberIn(watch));
            }
        }
        return down;
    }

    private static int numberIn(Watch complaint) {
        Matcher link = LINK.matcher(complaint.message());
        return link.find() ? Integer.parseInt(link.group(1)) : UNNUMBERED;
    }
}

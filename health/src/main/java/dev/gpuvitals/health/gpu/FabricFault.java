package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.model.Severity;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One thing that the fabric's health mask can say of a GPU. What is critical is what the driver sums up as unhealthy,
 * and for which it refuses the GPU new peers ({@code nvlinkGetFabricHealthSummary} in its open source).
 *
 * @param words follow the GPU's name in a message
 * @param passing whether the fabric mends it by itself, so that it counts only if it lasts
 */
record FabricFault(int shift, int width, int value, Kind kind, String words, boolean passing) {
    private static final String NO_PARTITION = "is in no NVLink partition";

    /** By the value of the mask's four bits for a wrong configuration, from 2 on. */
    private static final List<String> SETUP_FAULTS = List.of(
            "has a wrong system GUID",
            "has a wrong chassis serial number",
            NO_PARTITION,
            "has too few NVLinks up to join the fabric",
            "has firmware that the fabric does not accept",
            "reports an invalid place in the rack",
            "is in a state that the fabric does not accept");

    private static final List<FabricFault> ALL = Stream.concat(
                    Stream.of(
                            new FabricFault(0, 2, 1, Kind.DEGRADED, "has less than its full NVLink bandwidth", false),
                            new FabricFault(2, 2, 1, Kind.DEGRADED, "is still in a route recovery", true),
                            new FabricFault(4, 2, 1, Kind.ROUTE, "has an unhealthy NVLink route", false),
                            new FabricFault(4, 2, 3, Kind.ROUTE, "has an unhealthy route that needs a reset", false),
                            new FabricFault(6, 2, 1, Kind.ROUTE, "is still recovering from an access timeout", true),
                            new FabricFault(12, 2, 2, Kind.PARTITION, NO_PARTITION, false),
                            new FabricFault(14, 2, 2, Kind.DEGRADED, "has lost the rack's fabric manager", true)),
                    IntStream.range(2, 16).mapToObj(FabricFault::ofSetup))
            .toList();

    /** For a summary that no known bit accounts for. */
    private static final FabricFault UNHEALTHY =
            new FabricFault(0, 0, 0, Kind.ROUTE, "is unhealthy in the fabric's own summary", false);

    private static final FabricFault LIMITED =
            new FabricFault(0, 0, 0, Kind.DEGRADED, "has limited capacity in the fabric's own summary", false);

    static List<FabricFault> in(long mask, long summary) {
        List<FabricFault> faults = ALL.stream()
                .filter(fault -> ((mask >> fault.shift) & ((1L << fault.width) - 1)) == fault.value)
                .toList();
        if (!faults.isEmpty()) {
            return faults;
        }
        return summary == 2 ? List.of(UNHEALTHY) : summary == 3 ? List.of(LIMITED) : List.of();
    }

    /** Whether a healthy GPU may show it while it waits for its partition to be activated. */
    boolean fitsIdlePartition() {
        return kind == Kind.PARTITION || kind == Kind.SETUP || equals(UNHEALTHY);
    }

    private static FabricFault ofSetup(int value) {
        String words = value - 2 < SETUP_FAULTS.size()
                ? SETUP_FAULTS.get(value - 2)
                : "has a wrong fabric configuration (code " + value + ")";
        return new FabricFault(8, 4, value, words.equals(NO_PARTITION) ? Kind.PARTITION : Kind.SETUP, words, false);
    }

    /** The faults that share a reason and a repair. */
    enum Kind {
        ROUTE(
                "FabricRouteUnhealthy",
                Severity.CRITICAL,
                "If other nodes of the rack have it too, start with the NVLink switches. Otherwise RESET. If it"
                        + " returns, have the tray and its cable cartridge checked."),
        PARTITION(
                "FabricPartitionMissing",
                Severity.CRITICAL,
                "Add the GPU to a partition in the rack's NVLink controller (NMX-C), or ask the provider to. Then"
                        + " RESET."),
        SETUP(
                "FabricMisconfigured",
                Severity.CRITICAL,
                "Compare the tray's firmware with the rest of the rack and read the fabric manager's log. Have the"
                        + " tray reseated if links are missing or its place is wrong. Then RESET."),
        DEGRADED(
                "FabricDegraded",
                Severity.WARNING,
                "Jobs run, but may be slower. Look for links that are down with `nvidia-smi nvlink -s`, and check the"
                        + " NVLink switches and their controller.");

        final String reason;
        final Severity severity;

        /** {@code RESET} stands for the steps of a reset. */
        final String remedy;

        Kind(String reason, Severity severity, String remedy) {
            this.reason = reason;
            this.severity = severity;
            this.remedy = remedy;
        }
    }
}

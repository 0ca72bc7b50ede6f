package dev.gpuvitals.health.gpu;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Watch;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns the complaints of DCGM's health watches into findings. Only those known to mean broken hardware are critical. */
final class WatchRule implements ReadingsCheck.Rule {
    private static final String PREFIX = "DCGM_FR_";

    /** Our own rules and the user's Xid severities judge these from the same evidence. */
    private static final Set<String> JUDGED_ELSEWHERE = Set.of(
            "XID_ERROR",
            "FALLEN_OFF_BUS",
            "CONTAINED_ERROR",
            "UNCONTAINED_ERROR",
            "VOLATILE_DBE_DETECTED",
            "PENDING_PAGE_RETIREMENTS",
            "ROW_REMAP_FAILURE",
            "CLOCKS_EVENT_THERMAL",
            "CLOCK_THROTTLE_THERMAL",
            "CLOCKS_EVENT_POWER",
            "CLOCK_THROTTLE_POWER",
            "FABRIC_PROBE_STATE");

    /** Healthy nodes give these: many GPUs have no power sensor, and a single node needs no IMEX. */
    private static final Set<String> NO_FAULT = Set.of("POWER_UNREADABLE", "IMEX_UNHEALTHY");

    private static final Set<String> WORN_MEMORY =
            Set.of("RETIRED_PAGES_LIMIT", "RETIRED_PAGES_DBE_LIMIT", "FAULTY_MEMORY", "SRAM_THRESHOLD");

    /** DCGM fails any bit error rate that is not written as its own form of zero, even one that it prints as zero. */
    private static final Pattern ZERO_RATE = Pattern.compile("(?<![\\d.])0\\.0+e[-+]00");

    @Override
    public boolean appliesTo(Gpu gpu) {
        return true;
    }

    @Override
    public List<Finding> judge(Observation node, Gpu gpu) {
        if (gpu.watches().isEmpty()) {
            return List.of();
        }
        Map<Reason, List<Watch>> complaints = new EnumMap<>(Reason.class);
        for (Watch watch : gpu.watches()) {
            reason(watch)
                    .ifPresent(reason -> complaints
                            .computeIfAbsent(reason, none -> new ArrayList<>())
                            .add(watch));
        }
        List<Finding> findings = new ArrayList<>();
        complaints.forEach((reason, watches) -> findings.add(Finding.of(
                reason,
                watches.stream().anyMatch(WatchRule::isCritical) ? Severity.CRITICAL : Severity.WARNING,
                node.now(),
                "DCGM's health watch reports "
                        + watches.stream().map(Watch::code).distinct().collect(Collectors.joining(", "))
                        + " on GPU " + gpu.pci(),
                watches.stream()
                        .map(watch -> watch.system() + " watch: " + watch.message())
                        .toList(),
                remedy(reason, gpu.pci()))));
        return findings;
    }

    private static Optional<Reason> reason(Watch watch) {
        String code = code(watch);
        if (JUDGED_ELSEWHERE.contains(code)
                || NO_FAULT.contains(code)
                || (code.endsWith("_BER_THRESHOLD")
                        && ZERO_RATE.matcher(watch.message()).find())) {
            return Optional.empty();
        } else if (WORN_MEMORY.contains(code)) {
            return Optional.of(Reason.GPU_MEMORY_ERROR);
        } else if (code.startsWith("GPU_RECOVERY_")) {
            return Optional.of(Reason.RESET_PENDING); // Xid 154 decides whether it is critical.
        }
        return Optional.of(code.startsWith("NVLINK_") ? Reason.NVLINK_ERROR : Reason.GPU_HEALTH_WATCH);
    }

    private static boolean isCritical(Watch watch) {
        return watch.failed()
                && (WORN_MEMORY.contains(code(watch)) || code(watch).equals("NVLINK_ERROR_CRITICAL"));
    }

    private static String code(Watch watch) {
        return watch.code().replace(PREFIX, "");
    }

    private static String remedy(Reason reason, PciAddress gpu) {
        return switch (reason) {
            case GPU_MEMORY_ERROR -> "Drain the node and have the GPU replaced; a reset does not cure this.";
            case RESET_PENDING -> "To recover the GPU, " + Remedies.reset(gpu) + ".";
            case NVLINK_ERROR ->
                "Look at the links with `nvidia-smi nvlink -s` and `nvidia-smi nvlink -e`. To train them again, "
                        + Remedies.reset(gpu) + ". If the errors return, have the board or bridge checked.";
            default ->
                "When the GPU is idle, run `dcgmi diag -r 2` on it, and give the result to the hardware vendor if it"
                        + " fails.";
        };
    }
}

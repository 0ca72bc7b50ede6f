package dev.gpuvitals.health.snapshot.internal;

import dev.gpuvitals.health.check.CheckSettings;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.OperatorLabels;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One node of {@code kubectl describe node}. */
final class DescribedNode {
    private static final int MAX_ENTRIES = 200;
    private static final String GPU = "nvidia.com/gpu";
    private static final String MIG_CONFIG = "nvidia.com/mig.config";
    private static final Pattern LABEL = Pattern.compile("(nvidia\\.com/[\\w.-]{1,63})=([\\w.-]{0,63})");

    /** Other device plugins offer NVIDIA's GPUs under names of their own. */
    private static final Pattern RESOURCE =
            Pattern.compile("(nvidia\\.com/[\\w.-]{1,63}|[\\w.-]{1,99}/v?gpu[\\w.-]{0,40}):\\s*+(\\d{1,9})k?");

    private final DescribedConditions conditions = new DescribedConditions();
    private final Map<String, String> labels = new HashMap<>();
    private final Map<String, Long> capacity = new TreeMap<>();
    private final Map<String, Long> allocatable = new TreeMap<>();
    private Optional<Instant> created = Optional.empty();
    private boolean hasRoles;
    private boolean sawCapacity;

    /** The resources are sorted, so after {@code pods} one that was not listed is absent and not cut off. */
    private boolean sawAllResources;

    private boolean runsDraDriver;

    void take(String section, String text) {
        switch (section) {
            case "Roles" -> hasRoles = true;
            case "CreationTimestamp" -> created = created.or(() -> DescribedConditions.date(text));
            case "Labels" -> {
                Matcher label = LABEL.matcher(text);
                if (label.matches() && labels.size() < MAX_ENTRIES) {
                    labels.put(label.group(1), label.group(2));
                }
            }
            case "Conditions" -> conditions.take(text);
            case "Capacity" -> {
                sawCapacity = true;
                takeResource(text, capacity);
            }
            case "Allocatable" -> {
                sawAllResources |= text.startsWith("pods:");
                takeResource(text, allocatable);
            }
            case "Non-terminated Pods" -> runsDraDriver |= text.contains("dra-driver");
            default -> {}
        }
    }

    boolean awaitsCapacity() {
        return !sawCapacity && (hasRoles || !conditions.isEmpty() || !labels.isEmpty());
    }

    boolean isNode() {
        return !conditions.isEmpty() || !allocatable.isEmpty() || (hasRoles && (sawAllResources || !labels.isEmpty()));
    }

    Outcome outcome() {
        List<Finding> findings = new ArrayList<>(conditions.findings());
        OperatorLabels operator = new OperatorLabels(labels);
        if (operator.upgradeFailed()) {
            findings.add(upgradeFailed());
        }
        if ("failed".equals(labels.get(MIG_CONFIG + ".state"))) {
            findings.add(migFailed());
        }
        boolean meantToOffer = !operator.operandsOff()
                && !operator.passthrough()
                && !runsDraDriver
                && !"false".equals(labels.get(GPU + ".deploy.device-plugin"));
        Optional<Finding> shortfall = meantToOffer ? shortfall() : Optional.empty();
        Optional<String> excuse =
                operator.step().map(label -> "the node has the label " + label).or(this::justJoined);
        shortfall.filter(found -> excuse.isEmpty() || !findings.isEmpty()).ifPresent(findings::add);
        if (!findings.isEmpty()) {
            return new Outcome.Failed(findings);
        }
        if (shortfall.isPresent()) {
            return new Outcome.Unknown("the kubelet does not offer every GPU, but " + excuse.orElseThrow());
        }
        if (conditions.isEmpty() && allocatable.isEmpty()) {
            return new Outcome.Unknown("the description has neither the node's conditions nor its GPUs");
        }
        return conditions
                .blindness()
                .<Outcome>map(Outcome.Unknown::new)
                .orElse(new Outcome.Passed("no condition, label or resource shows a fault"));
    }

    private static void takeResource(String text, Map<String, Long> resources) {
        Matcher resource = RESOURCE.matcher(text);
        if (resource.matches() && resources.size() < MAX_ENTRIES) {
            resources.put(resource.group(1), Long.parseLong(resource.group(2)) * (text.endsWith("k") ? 1000 : 1));
        }
    }

    private Optional<String> justJoined() {
        return created.map(at -> at.plus(CheckSettings.DEFAULTS.driverGrace()))
                .filter(end -> conditions.lastHeartbeat().filter(end::isAfter).isPresent())
                .map(end -> "the node has only just joined the cluster");
    }

    private Optional<Finding> shortfall() {
        if (allocatable.values().stream().allMatch(count -> count == 0)) {
            boolean hasGpus = "true".equals(labels.get(GPU + ".present"))
                    || labels.containsKey(GPU + ".count")
                    || capacity.keySet().stream().anyMatch(name -> name.startsWith("nvidia.com/"));
            return hasGpus && (sawAllResources || allocatable.containsKey(GPU))
                    ? Optional.of(notOffered(
                            "The kubelet can allocate none of the node's GPUs: the device plugin is not running, has"
                                    + " not registered, or calls every GPU unhealthy",
                            "Read the log of the node's nvidia-device-plugin pod. If that pod waits in Init, the fault"
                                    + " is in the driver or the container toolkit, and `gpu-vitals doctor` names it."))
                    : Optional.empty();
        }
        // A resource that a change of MIG layout or sharing has left behind keeps its capacity, with none allocatable.
        for (Map.Entry<String, Long> offered : allocatable.entrySet()) {
            long all = capacity.getOrDefault(offered.getKey(), 0L);
            if (offered.getValue() > 0 && offered.getValue() < all) {
                return Optional.of(notOffered(
                        "The kubelet can allocate only " + offered.getValue() + " of " + all + " " + offered.getKey()
                                + ": the device plugin has marked the rest unhealthy, as it does after an Xid",
                        "Find the Xid in the device plugin's log or in `dmesg`, and deal with it. Then delete the"
                                + " plugin's pod, since it keeps a GPU unhealthy until it restarts."));
            }
        }
        String count = labels.getOrDefault(GPU + ".count", "");
        long registered = capacity.getOrDefault(GPU, 0L);
        boolean whole = capacity.size() == 1
                && labels.getOrDefault(MIG_CONFIG, "all-disabled").equals("all-disabled");
        return whole && registered > 0 && count.matches("\\d{1,4}") && registered < Long.parseLong(count)
                ? Optional.of(notOffered(
                        "The device plugin has registered " + registered + " GPUs, and feature discovery counted "
                                + count,
                        "Compare with `nvidia-smi -L` on the node. If it lists them all, delete the device plugin's pod;"
                                + " if not, run `gpu-vitals doctor` there."))
                : Optional.empty();
    }

    private Finding notOffered(String message, String remedy) {
        return LaterReasons.finding(
                "GpusNotOffered",
                Severity.CRITICAL,
                Instant.EPOCH,
                message,
                List.of("kubectl describe node: capacity " + capacity + ", allocatable " + allocatable),
                remedy);
    }

    private static Finding upgradeFailed() {
        return Finding.of(
                Reason.DRIVER_UPGRADE_FAILED,
                Severity.CRITICAL,
                Instant.EPOCH,
                "The GPU Operator has given up upgrading this node's driver",
                List.of("the node has the label nvidia.com/gpu-driver-upgrade-state=upgrade-failed"),
                "Read the node's Events and the log of its driver pod. After the fix, run `kubectl label node NODE"
                        + " nvidia.com/gpu-driver-upgrade-state=upgrade-required --overwrite`.");
    }

    private Finding migFailed() {
        return LaterReasons.finding(
                "MigLayoutInvalid",
                Severity.CRITICAL,
                Instant.EPOCH,
                "The MIG manager could not apply the layout " + labels.getOrDefault(MIG_CONFIG, "that was asked for"),
                List.of("the node has the label " + MIG_CONFIG + ".state=failed"),
                "Read the log of the node's nvidia-mig-manager pod. The layout must suit this GPU model, and no"
                        + " process may hold a GPU. It tries again when the label " + MIG_CONFIG + " changes.");
    }
}

package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the Xid 94 of a refused NVLink access from that of bad memory. A job that is killed during an NVLS collective
 * logs Xid 94 and 137 on its GPUs and SXid 12028 on the switches, in no fixed order. One thread owns it.
 */
final class PeerAccessErrors {
    static final int CONTAINED = 94;

    private static final int REFUSED_ON_GPU = 137;
    private static final int REFUSED_ON_SWITCH = 12028;

    private static final Duration SAME_GPU = Duration.ofSeconds(10);

    /** A switch names no GPU, and the job that a real memory error kills makes it log the same a little later. */
    private static final Duration SWITCH = Duration.ofSeconds(1);

    /** DCGM takes one Xid a second from the driver and dates it then, so a burst of a hundred lasts for minutes. */
    private static final Duration FROM_SOURCE = Duration.ofMinutes(3);

    private static final int MAX_GPUS = 256;

    /** The verdict is kept in the record's text, which the journal stores. No process name is this long. */
    private static final String MARK = " (beside a refused NVLink access)";

    private static final Pattern NEEDS_RESET = Pattern.compile("(?:RST: Yes, D-RST: No|D-RST: Yes)$");

    private static final int LONGEST_ENDING = "RST: Yes, D-RST: No\r\n".length();

    private final Map<PciAddress, Refusal> onGpus = new HashMap<>();
    private final Map<PciAddress, Run> runs = new HashMap<>();
    private @Nullable Refusal onSwitch;

    static boolean isMarked(KernelEvent event) {
        return isContained(event) && event.text().endsWith(MARK);
    }

    /**
     * Takes a record before the ledger does, and marks an Xid 94 that a refusal before it explains.
     *
     * @param known the ledger's count of such records so far
     */
    KernelEvent judge(KernelEvent event, Moment at, boolean old, @Nullable LoggedFault known) {
        PciAddress gpu = event.pci();
        if (gpu == null || !isContained(event)) {
            return event;
        }
        if (NEEDS_RESET.matcher(event.text()).find(Math.max(0, event.text().length() - LONGEST_ENDING))) {
            runs.remove(gpu);
            return event;
        }
        if (Stream.of(onGpus.get(gpu), onSwitch).anyMatch(refusal -> refusal != null && refusal.explains(event, at))) {
            return marked(event);
        }
        Run run = runs.get(gpu);
        remember(
                runs,
                gpu,
                run != null && isWithin(window(event), run.records.first(), at)
                        ? new Run(run.before, run.records.again(event, at, old))
                        : new Run(known, new LoggedFault(event, at, at, 1, old, null)));
        return event;
    }

    /** Takes any record, and gives the earlier Xid 94s that it explains. */
    List<Run> explainedBy(KernelEvent event, Moment at) {
        PciAddress device = event.pci();
        Refusal refusal = new Refusal(event, at);
        List<Run> candidates;
        if (event.kind() == KernelEvent.Kind.XID && event.code() == REFUSED_ON_GPU && device != null) {
            remember(onGpus, device, refusal);
            candidates = Stream.ofNullable(runs.get(device)).toList();
        } else if (event.kind() == KernelEvent.Kind.SXID && event.code() == REFUSED_ON_SWITCH) {
            onSwitch = refusal;
            candidates = List.copyOf(runs.values());
        } else {
            return List.of();
        }
        List<Run> explained = candidates.stream()
                .filter(run -> refusal.explains(run.records.event(), run.records.first()))
                .toList();
        explained.forEach(run -> runs.remove(run.records.event().pci()));
        return explained;
    }

    /** Call when a GPU's Xid 94 has been released, so that none of it comes back. */
    void forget(@Nullable PciAddress gpu) {
        runs.remove(gpu);
    }

    static KernelEvent marked(KernelEvent event) {
        String text = event.text().isEmpty() ? "Xid 94, from the telemetry source" : event.text();
        return new KernelEvent(event.kind(), event.code(), event.pci(), text + MARK);
    }

    private static boolean isContained(KernelEvent event) {
        return event.kind() == KernelEvent.Kind.XID && event.code() == CONTAINED;
    }

    private static Duration window(KernelEvent event) {
        return event.text().isEmpty() ? FROM_SOURCE : SAME_GPU;
    }

    private static boolean isWithin(Duration window, Moment one, Moment other) {
        return one.since(other).abs().compareTo(window) <= 0;
    }

    private static <T> void remember(Map<PciAddress, T> byGpu, PciAddress gpu, T latest) {
        if (byGpu.size() < MAX_GPUS || byGpu.containsKey(gpu)) {
            byGpu.put(gpu, latest);
        }
    }

    /**
     * The latest Xid 94s of one GPU, which a refusal may yet explain.
     *
     * @param before what the ledger held without them
     */
    record Run(@Nullable LoggedFault before, LoggedFault records) {}

    private record Refusal(KernelEvent event, Moment at) {
        boolean explains(KernelEvent contained, Moment when) {
            if (event.kind() == KernelEvent.Kind.SXID) {
                return isWithin(SWITCH, at, when);
            }
            return isWithin(window(event), at, when) || isWithin(window(contained), at, when);
        }
    }
}

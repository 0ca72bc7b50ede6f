package dev.gpuvitals.exporter.window;

import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;

/** Counts each GPU's Xids, in bounded memory. Any thread may call it. */
public final class XidTally {
    private static final int MAX_GPUS = 64;

    /** Past this, the code seen longest ago makes room. */
    private static final int MAX_CODES = 64;

    private final Duration window;
    private final Map<PciAddress, Gpu> gpus = new HashMap<>();
    private long version;

    public XidTally(Duration window) {
        this.window = window;
    }

    /** Counts an Xid that has just happened. */
    public synchronized void count(PciAddress pci, int code, String xidClass, Instant at, long nanos) {
        recall(pci, code, at);
        Gpu gpu = gpus.get(pci);
        Code tally = gpu == null ? null : gpu.codes.get(code);
        if (gpu != null && tally != null) {
            gpu.last = OptionalInt.of(code);
            gpu.classes.merge(xidClass, 1L, Long::sum);
            tally.total++;
            tally.recent.add(1, nanos);
        }
    }

    /** Notes when an Xid was seen, without counting it: one from before this start would look like a new one. */
    public synchronized void recall(PciAddress pci, int code, Instant at) {
        if (gpus.size() == MAX_GPUS && !gpus.containsKey(pci)) {
            return;
        }
        Map<Integer, Code> codes = gpus.computeIfAbsent(pci, unused -> new Gpu()).codes;
        if (codes.size() == MAX_CODES && !codes.containsKey(code)) {
            codes.values().remove(Collections.min(codes.values(), Comparator.comparing(each -> each.lastSeen)));
        }
        Code tally = codes.computeIfAbsent(code, unused -> new Code(window, at));
        tally.lastSeen = at.isAfter(tally.lastSeen) ? at : tally.lastSeen;
        version++;
    }

    /** Changes with each Xid. */
    public synchronized long version() {
        return version;
    }

    public synchronized Set<PciAddress> gpus() {
        return Set.copyOf(gpus.keySet());
    }

    /** The code counted last. */
    public synchronized OptionalInt last(PciAddress pci) {
        Gpu gpu = gpus.get(pci);
        return gpu == null ? OptionalInt.empty() : gpu.last;
    }

    public synchronized long total(PciAddress pci, String xidClass) {
        Gpu gpu = gpus.get(pci);
        return gpu == null ? 0 : gpu.classes.getOrDefault(xidClass, 0L);
    }

    /** By code. */
    public synchronized List<Count> counts(PciAddress pci, long nanos) {
        List<Count> counts = new ArrayList<>();
        Gpu gpu = gpus.get(pci);
        if (gpu != null) {
            gpu.codes.forEach((code, tally) -> {
                tally.recent.advanceTo(nanos);
                counts.add(new Count(code, tally.total, tally.recent.count(), tally.lastSeen));
            });
        }
        return counts;
    }

    /** One code on one GPU. */
    public record Count(int code, long total, long inWindow, Instant lastSeen) {}

    private static final class Gpu {
        final Map<Integer, Code> codes = new TreeMap<>();
        final Map<String, Long> classes = new HashMap<>();
        OptionalInt last = OptionalInt.empty();
    }

    private static final class Code {
        final SlidingStats recent;
        Instant lastSeen;
        long total;

        Code(Duration window, Instant first) {
            recent = new SlidingStats(window);
            lastSeen = first;
        }
    }
}

package dev.gpuvitals.health.kernel;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.kernel.KernelEvent.Kind;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The driver's records, counted by what they mean, in the order of their first. One thread owns it. */
final class FaultTable {
    private final Map<Integer, Severity> xidSeverities;
    private final int capacity;
    private final BiConsumer<Key, @Nullable String> removed;
    private final Map<Key, LoggedFault> faults = new LinkedHashMap<>();
    private int failedStarts;

    /**
     * Starts empty.
     *
     * @param capacity past it, the least serious and oldest gives way
     * @param removed hears of each row that goes, and why it is over; the reason is null if nothing says that it is
     */
    FaultTable(Map<Integer, Severity> xidSeverities, int capacity, BiConsumer<Key, @Nullable String> removed) {
        this.xidSeverities = xidSeverities;
        this.capacity = capacity;
        this.removed = removed;
    }

    Key keyOf(KernelEvent event) {
        return new Key(event.kind(), event.code(), event.pci(), Judgement.of(event, xidSeverities));
    }

    boolean isEmpty() {
        return faults.isEmpty();
    }

    boolean hasFailedStart() {
        return failedStarts > 0;
    }

    Stream<Key> keys() {
        return faults.keySet().stream();
    }

    @Nullable
    LoggedFault find(Key key) {
        return faults.get(key);
    }

    LoggedFault get(Key key) {
        return requireNonNull(faults.get(key));
    }

    void put(Key key, LoggedFault fault) {
        if (faults.put(key, fault) == null && key.kind() == Kind.INIT_FAILED) {
            failedStarts++;
        }
        if (faults.size() > capacity) {
            remove(Collections.min(faults.keySet(), Comparator.comparing(Key::severity)), null);
        }
    }

    /** Tells whether there were any. */
    boolean removeIf(Predicate<Key> which, @Nullable String why) {
        List<Key> gone = keys().filter(which).toList();
        gone.forEach(key -> remove(key, why));
        return !gone.isEmpty();
    }

    private void remove(Key key, @Nullable String why) {
        if (faults.remove(key) != null && key.kind() == Kind.INIT_FAILED) {
            failedStarts--;
        }
        removed.accept(key, why);
    }

    record Key(Kind kind, int code, @Nullable PciAddress pci, Judgement judged) {
        // A storm looks up a key for each record, and the methods that a record is given are several times slower.
        @Override
        public int hashCode() {
            return 31 * code + (pci == null ? 0 : 1021 * pci.bus() + 7 * pci.domain() + pci.device());
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && kind == key.kind
                    && code == key.code
                    && Objects.equals(pci, key.pci)
                    && Objects.equals(judged, key.judged);
        }

        Severity severity() {
            return judged.severity();
        }

        boolean isCritical() {
            return severity() == Severity.CRITICAL;
        }

        /** Any job can cause the Xid 94 of a refused NVLink access, so that one accounts for no memory error. */
        boolean isContained() {
            return kind == Kind.XID && code == PeerAccessErrors.CONTAINED && judged.reason() == Reason.GPU_MEMORY_ERROR;
        }

        boolean isRecoveryAction() {
            return kind == Kind.XID && code == Judgement.RECOVERY_ACTION;
        }

        Finding.Key finding() {
            return new Finding.Key(judged.reason(), pci);
        }
    }
}

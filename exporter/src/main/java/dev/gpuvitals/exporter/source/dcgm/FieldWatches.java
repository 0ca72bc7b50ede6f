package dev.gpuvitals.exporter.source.dcgm;

import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.DcgmException;
import dev.gpuvitals.bindings.dcgm.EntityGroup;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.internal.OnDemand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps DCGM watching what is wanted on some entities of one model, so that one refused field stops no other. */
final class FieldWatches {
    private final Dcgm dcgm;
    private final List<Member> members;
    private final Map<Integer, Duration> watched = new HashMap<>();
    private final Map<Integer, Byte> refusals = new HashMap<>();

    /** Refused for good: this release or this GPU does not have them. */
    private final BitSet absent = new BitSet();

    private @Nullable EntityGroup group;
    private boolean dropped;

    /** Fields that share a call. */
    record Lane(Duration interval, boolean profiling) {}

    FieldWatches(Dcgm dcgm, List<Member> members) {
        this.dcgm = dcgm;
        this.members = members;
    }

    /** Moves to these fields and watch intervals, and tries again any that were refused. The rest go on undisturbed. */
    void apply(Map<Integer, Duration> wanted) throws DcgmException {
        unwatch(watched.keySet().stream().filter(id -> !wanted.containsKey(id)).toList());
        refusals.clear();
        dropped = false;
        Map<Lane, List<Integer>> lanes = new LinkedHashMap<>();
        for (Map.Entry<Integer, Duration> entry : new TreeMap<>(wanted).entrySet()) {
            Field field = FieldCatalog.get(entry.getKey());
            if (entry.getValue().equals(watched.get(field.id()))) {
                continue;
            }
            // No blob can be served, and watching one of them turns on the GPU's accounting mode.
            if (absent.get(field.id()) || field.type() == Field.Type.BINARY || !dcgm.knows(field.id())) {
                markAbsent(field.id());
            } else {
                lanes.computeIfAbsent(new Lane(entry.getValue(), field.isProfiling()), lane -> new ArrayList<>())
                        .add(field.id());
            }
        }
        for (Map.Entry<Lane, List<Integer>> lane : lanes.entrySet()) {
            watchLane(lane.getKey(), lane.getValue());
        }
    }

    /** Makes watched fields due in the next update. The watches have to be put back with {@link #relax}. */
    void hurry(int[] fields) throws DcgmException {
        retime(fields, OnDemand.JUST_READ);
    }

    void relax(int[] fields) throws DcgmException {
        retime(fields, intervalOf(fields));
    }

    /** The fields share an interval, which also sets what is kept: a rate needs the sample before. */
    private void retime(int[] fields, Duration interval) throws DcgmException {
        try {
            group().watch(fields, interval, WantedFields.keep(intervalOf(fields)));
        } catch (DcgmException failure) {
            failure.rethrowIfDisconnected();
            // DCGM drops the watches of a call that fails, so the next apply makes them again.
            Arrays.stream(fields).forEach(watched::remove);
            dropped = true;
        }
    }

    private Duration intervalOf(int[] fields) {
        return watched.getOrDefault(fields[0], OnDemand.UNASKED);
    }

    /** Whether it needs {@link #apply}, since watches were lost. */
    boolean hasDropped() {
        return dropped;
    }

    /** Tells whether a member that DCGM had refused is back, and so needs {@link #apply}. */
    boolean admitRefused() throws DcgmException {
        boolean admitted = group != null && group.admitRefused();
        if (admitted) {
            // Zero differs from every wanted interval, so each watch is made again.
            watched.replaceAll((field, interval) -> Duration.ZERO);
        }
        return admitted;
    }

    List<Member> members() {
        return members;
    }

    /** The kind of sample that stands in for each wanted field that is not watched. */
    Map<Integer, Byte> refusals() {
        return refusals;
    }

    void close() throws DcgmException {
        unwatch(List.copyOf(watched.keySet()));
        if (group != null) {
            group.close();
        }
    }

    private void watchLane(Lane lane, List<Integer> fields) throws DcgmException {
        if (watch(fields, lane.interval())) {
            return;
        }
        if (lane.profiling()) {
            // Not one by one: the profiling module unwatches by group, so a refusal could undo an earlier success.
            List<Integer> offered = offered(fields);
            if (!offered.isEmpty() && offered.size() < fields.size()) {
                watch(offered, lane.interval());
            }
        } else if (fields.size() > 1) {
            for (int field : fields) {
                watch(List.of(field), lane.interval());
            }
        }
    }

    private List<Integer> offered(List<Integer> fields) throws DcgmException {
        try {
            BitSet offer = dcgm.topology().profilingFields(members.get(0).gpu());
            fields.stream().filter(id -> !offer.get(id)).forEach(this::markAbsent);
            return fields.stream().filter(offer::get).toList();
        } catch (DcgmException failure) {
            failure.rethrowIfDisconnected();
            return List.of();
        }
    }

    private boolean watch(List<Integer> fields, Duration interval) throws DcgmException {
        try {
            group().watch(array(fields), interval, WantedFields.keep(interval));
            fields.forEach(id -> watched.put(id, interval));
            fields.forEach(refusals::remove);
            return true;
        } catch (DcgmException failure) {
            failure.rethrowIfDisconnected();
            boolean denied = failure.kind() == DcgmException.Kind.NOT_PERMITTED;
            fields.forEach(id -> refusals.put(id, denied ? SampleBatch.NOT_PERMITTED : SampleBatch.UNSUPPORTED));
            fields.forEach(watched::remove);
            System.err.println(
                    "Cannot watch " + fields + " on " + members.get(0).family() + ": " + failure.getMessage());
            return false;
        }
    }

    private void unwatch(List<Integer> fields) throws DcgmException {
        if (fields.isEmpty()) {
            return;
        }
        try {
            group().unwatch(array(fields));
        } catch (DcgmException failure) {
            failure.rethrowIfDisconnected(); // Otherwise the entities are gone, and their watches with them.
        }
        fields.forEach(watched::remove);
        if (fields.stream().map(FieldCatalog::get).anyMatch(Field::isProfiling)) {
            watched.keySet()
                    .removeIf(id -> FieldCatalog.get(id).isProfiling()); // The module may have dropped every watch.
        }
    }

    private void markAbsent(int field) {
        absent.set(field);
        refusals.put(field, SampleBatch.UNSUPPORTED);
    }

    private EntityGroup group() throws DcgmException {
        if (group == null) {
            group = dcgm.group(members.stream().map(Member::id).toList());
        }
        return group;
    }

    private static int[] array(Collection<Integer> fields) {
        return fields.stream().mapToInt(Integer::intValue).toArray();
    }
}

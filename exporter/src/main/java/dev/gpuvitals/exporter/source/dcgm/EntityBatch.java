package dev.gpuvitals.exporter.source.dcgm;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.DcgmException;
import dev.gpuvitals.bindings.dcgm.EntityId;
import dev.gpuvitals.bindings.dcgm.FieldValue;
import dev.gpuvitals.bindings.dcgm.ValueReader;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.sample.Entity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Entities that have the same fields, and so are watched and read with one call. Most nodes have one batch. */
final class EntityBatch {
    /** A change of mode can bring a field that a GPU lacked, so it is asked for now and then. */
    private static final Duration UNSUPPORTED_RETRY = Duration.ofSeconds(30);

    private final Dcgm dcgm;
    private final EntityFamily family;
    private final int[] positions;
    private final List<EntityId> ids;
    private final ValueSender sender;
    private final EngineLiveness liveness;
    private final XidFeed xids;
    private final FieldWatches watches;
    private final Map<Integer, BatchSeries> series = new TreeMap<>();
    private final ValueReader.Visitor visitor = this::visit;
    private BatchSeries[] watched = {};
    private BatchSeries[] due = {};
    private int[] dueFields = {};
    private boolean refusalsSent;

    /** Watched fields that no member has, and that are therefore asked for seldom. */
    private final BitSet resting = new BitSet();

    private int[] onDemand = {};

    /** What makes entities alike. Profiling support differs by model, and between a whole GPU and a divided one. */
    record BatchKey(EntityFamily family, String model, boolean divided) {}

    private EntityBatch(
            Dcgm dcgm,
            int[] positions,
            FieldWatches watches,
            ValueSender sender,
            EngineLiveness liveness,
            XidFeed xids) {
        List<Member> members = watches.members();
        this.dcgm = dcgm;
        this.positions = positions;
        this.sender = sender;
        this.liveness = liveness;
        this.xids = xids;
        family = members.get(0).family();
        ids = members.stream().map(Member::id).toList();
        this.watches = watches;
    }

    /** Takes over the watches of an old batch with the same members, so that their rates go on, and ends the others. */
    static EntityBatch[] replace(
            EntityBatch[] old, Dcgm dcgm, List<Member> all, ValueSender sender, EngineLiveness liveness, XidFeed xids)
            throws DcgmException {
        List<Integer> divided =
                all.stream().filter(Member::isMig).map(Member::gpu).distinct().toList();
        Map<BatchKey, List<Integer>> alike = new LinkedHashMap<>();
        for (int i = 0; i < all.size(); i++) {
            Member member = all.get(i);
            String model = member.entity().board().map(Entity.Gpu::model).orElse("");
            alike.computeIfAbsent(
                            new BatchKey(member.family(), model, divided.contains(member.gpu())),
                            key -> new ArrayList<>())
                    .add(i);
        }
        Map<List<Member>, FieldWatches> spare = new HashMap<>();
        for (EntityBatch batch : old) {
            spare.put(batch.watches.members(), batch.watches);
        }
        List<EntityBatch> batches = new ArrayList<>();
        for (List<Integer> group : alike.values()) {
            List<Member> members = group.stream().map(all::get).toList();
            FieldWatches kept = spare.remove(members);
            int[] positions = group.stream().mapToInt(Integer::intValue).toArray();
            batches.add(new EntityBatch(
                    dcgm, positions, kept == null ? new FieldWatches(dcgm, members) : kept, sender, liveness, xids));
        }
        for (FieldWatches unused : spare.values()) {
            unused.close();
        }
        return batches.toArray(EntityBatch[]::new);
    }

    /** Watches the wanted fields. Called again with the same ones, it retries those that DCGM refused. */
    void apply(WantedFields demand) throws DcgmException {
        Map<Integer, Duration> wanted = demand.of(family);
        Map<Integer, Duration> watchIntervals = new HashMap<>();
        series.keySet().retainAll(wanted.keySet());
        resting.clear();
        Arrays.stream(watched).filter(EntityBatch::mayRest).forEach(one -> resting.set(one.field));
        wanted.forEach((id, asked) -> {
            Field field = FieldCatalog.get(id);
            Duration interval = resting.get(id) && asked.compareTo(UNSUPPORTED_RETRY) < 0 ? UNSUPPORTED_RETRY : asked;
            watchIntervals.put(id, demand.watchInterval(field, interval));
            series.computeIfAbsent(id, added -> new BatchSeries(field, positions, sender))
                    .schedule(interval, demand.tick(), demand.reports(field));
        });
        watches.apply(watchIntervals);
        watched = series.values().stream()
                .filter(one -> !watches.refusals().containsKey(one.field))
                .toArray(BatchSeries[]::new);
        onDemand = demand.onDemand(family).stream()
                .filter(id -> !resting.get(id) && !watches.refusals().containsKey(id))
                .mapToInt(Integer::intValue)
                .toArray();
        due = watched.clone();
        dueFields = new int[watched.length];
        refusalsSent = false;
    }

    /** Whether {@link #apply} would now watch something else. */
    boolean isOutdated() {
        for (BatchSeries one : watched) {
            if (mayRest(one) != resting.get(one.field)) {
                return true;
            }
        }
        return watches.hasDropped();
    }

    /** A change to one profiling watch disturbs the others. */
    private static boolean mayRest(BatchSeries one) {
        return one.isUnsupported() && one.field != EngineLiveness.FIELD && !one.profiling;
    }

    /** Has the next update sample the fields on demand, and tells whether there are any. */
    boolean ask() throws DcgmException {
        if (onDemand.length > 0) {
            watches.hurry(onDemand);
        }
        return onDemand.length > 0;
    }

    /** Reads what an update after {@link #ask} has sampled. */
    void answer(long now) throws DcgmException {
        if (onDemand.length > 0) {
            watches.relax(onDemand);
        }
        for (int field : onDemand) {
            requireNonNull(series.get(field)).hurry();
        }
        read(now);
    }

    /** Reads the fields that are due, and allocates nothing. */
    void read(long now) throws DcgmException {
        int count = 0;
        for (BatchSeries one : watched) {
            if (one.take(now)) {
                due[count] = one;
                dueFields[count++] = one.field;
            }
        }
        dcgm.values().latest(ids, dueFields, count, visitor);
        if (!refusalsSent) {
            refusalsSent = true;
            series.values().forEach(this::sendRefusal);
        }
    }

    boolean admitRefused() throws DcgmException {
        boolean admitted = watches.admitRefused();
        if (admitted) {
            series.values().forEach(BatchSeries::hurry);
        }
        return admitted;
    }

    private void sendRefusal(BatchSeries one) {
        Byte kind = watches.refusals().get(one.field);
        if (kind != null) {
            one.refuse(kind, liveness.engineMicros());
            one.hurry();
        }
    }

    private void visit(int member, int index, FieldValue value) {
        if (dueFields[index] == EngineLiveness.FIELD) {
            liveness.saw(positions[member], value);
        } else if (dueFields[index] == FieldIds.XID_ERRORS) {
            xids.saw(positions[member], value.micros());
        }
        due[index].offer(member, value, liveness.engineMicros());
    }
}

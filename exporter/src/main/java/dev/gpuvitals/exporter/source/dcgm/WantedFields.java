package dev.gpuvitals.exporter.source.dcgm;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.internal.OnDemand;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A plan in DCGM's terms, with the two fields that the sampler reads for itself. */
record WantedFields(SamplingPlan plan, boolean embedded) {
    /** An Xid is stored when it happens. The watch is only there to keep it. */
    private static final Duration XID_WATCH = Duration.ofHours(1);

    /** We read only the latest value, but up to DCGM 4.1.0 the shortest time of any client applies to all clients. */
    private static final Duration KEEP = Duration.ofSeconds(10);

    Duration tick() {
        return plan.tick();
    }

    /** How often each field is to be read on a family. */
    Map<Integer, Duration> of(EntityFamily family) {
        Map<Integer, Duration> fields = new HashMap<>(plan.fields());
        onDemand(family).forEach(id -> fields.put(id, OnDemand.UNASKED));
        fields.put(FieldIds.XID_ERRORS, tick());
        fields.merge(EngineLiveness.FIELD, max(tick(), Duration.ofSeconds(1)), WantedFields::min);
        fields.keySet()
                .removeIf(id -> FieldCatalog.byId(id).filter(family::reads).isEmpty());
        return fields;
    }

    /**
     * The fields that wait for a request. Only a GPU's fields are sampled when we call. Profiling fields are not among
     * them: at a shorter interval DCGM drops the sample that a rate starts from.
     */
    List<Integer> onDemand(EntityFamily family) {
        return plan.onDemand().stream()
                .filter(id -> embedded && family.isSampledOnUpdate() && id != EngineLiveness.FIELD)
                .filter(id -> FieldCatalog.byId(id)
                        .filter(field -> family.reads(field) && !field.isProfiling())
                        .isPresent())
                .sorted()
                .toList();
    }

    Set<EntityFamily> families() {
        Set<EntityFamily> families = EnumSet.allOf(EntityFamily.class);
        families.removeIf(family -> of(family).isEmpty());
        return families;
    }

    /** Whether a field's samples go out. */
    boolean reports(Field field) {
        return field.id() != FieldIds.XID_ERRORS && plan.fields().containsKey(field.id());
    }

    /** An embedded engine samples what is due when we call, so a call that is a little early must find it due. */
    Duration watchInterval(Field field, Duration interval) {
        if (field.id() == FieldIds.XID_ERRORS) {
            return XID_WATCH;
        }
        return embedded ? interval.minus(tick().dividedBy(3)) : interval;
    }

    static Duration keep(Duration watchInterval) {
        return max(KEEP, min(watchInterval.multipliedBy(2), watchInterval.plus(KEEP)));
    }

    private static Duration min(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    private static Duration max(Duration one, Duration other) {
        return one.compareTo(other) >= 0 ? one : other;
    }
}

package dev.gpuvitals.bindings.dcgm;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Entities that are watched together. Any number of them and of fields is split to fit DCGM's limits. */
public final class EntityGroup implements AutoCloseable {
    /** The limit of DCGM 3.3. */
    static final int MAX_ENTITIES = 64;

    private static final int EMPTY = 1;

    private final Session session;
    private final List<Long> parts = new ArrayList<>();

    /** A call on one of DCGM's groups and one of its field groups. */
    interface PartCall {
        int call(long group, long fieldGroup);
    }

    private EntityGroup(Session session) {
        this.session = session;
    }

    static EntityGroup create(Session session, List<EntityId> entities) throws DcgmException {
        EntityGroup group = new EntityGroup(session);
        try {
            long[] part = {0};
            for (int i = 0; i < entities.size(); i++) {
                if (i % MAX_ENTITIES == 0) {
                    session.check(
                            "dcgmGroupCreate",
                            session.lib().dcgmGroupCreate(session.handle(), EMPTY, "gpu-vitals", part));
                    group.parts.add(part[0]);
                }
                EntityId entity = entities.get(i);
                session.check(
                        "dcgmGroupAddEntity",
                        session.lib().dcgmGroupAddEntity(session.handle(), part[0], entity.kind().code, entity.id()));
            }
            return group;
        } catch (DcgmException failure) {
            group.close();
            throw failure;
        }
    }

    /**
     * Has the engine sample fields, or changes their interval: a client has one watch for each entity and field. If one
     * field is refused, DCGM drops the others of that call too, so give profiling fields a call of their own.
     *
     * @param keep how long history is kept; a second at least
     */
    public void watch(int[] fields, Duration interval, Duration keep) throws DcgmException {
        long micros = Math.max(1000, interval.toNanos() / 1000); // Below a millisecond, DCGM's sampler spins.
        forEachPart(
                "dcgmWatchFields",
                fields,
                (group, fieldGroup) -> session.lib()
                        .dcgmWatchFields(session.handle(), group, fieldGroup, micros, (double) keep.toSeconds(), 0));
    }

    public void unwatch(int[] fields) throws DcgmException {
        forEachPart(
                "dcgmUnwatchFields",
                fields,
                (group, fieldGroup) -> session.lib().dcgmUnwatchFields(session.handle(), group, fieldGroup));
    }

    /** Frees the group. Its watches go on until they are unwatched or the connection ends. */
    @Override
    public void close() {
        parts.forEach(part -> session.lib().dcgmGroupDestroy(session.handle(), part));
        parts.clear();
    }

    List<Long> parts() {
        return parts;
    }

    void forEachPart(String name, int[] fields, PartCall call) throws DcgmException {
        for (int first = 0; first < fields.length; first += Session.MAX_FIELDS) {
            int[] some = Arrays.copyOfRange(fields, first, Math.min(fields.length, first + Session.MAX_FIELDS));
            for (long part : parts) {
                session.check(name, session.withFieldGroup(some, fieldGroup -> call.call(part, fieldGroup)));
            }
        }
    }
}

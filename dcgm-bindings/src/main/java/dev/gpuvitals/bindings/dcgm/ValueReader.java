package dev.gpuvitals.bindings.dcgm;

import dev.gpuvitals.bindings.dcgm.raw.LibDcgm;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Reads values through buffers that it reuses. A visitor must not call it again. */
public final class ValueReader {
    /** Bounds the reply at 4 MiB. */
    private static final int MAX_VALUES = 1024;

    /** A reply of 1 MiB, which stays in memory. A larger request that comes only now and then is split. */
    private static final int USUAL_VALUES = 256;

    private static final int CACHED = 0;
    private static final int LIVE = 1;
    private static final int VERSION_1_BYTES = 4120;

    private final Session session;
    private final ByteBuffer entityList = Structs.allocate(EntityGroup.MAX_ENTITIES * 8);
    private final ByteBuffer fieldList = Structs.allocate(Session.MAX_FIELDS * 2);
    private ByteBuffer reply = Structs.allocate(FieldValue.BYTES);
    private FieldValue value = new FieldValue(reply);
    private int mostValues = USUAL_VALUES;
    private int largeRequests;

    /** Takes each value of a reply. */
    public interface Visitor {
        /** The entity and the field are positions in the request. */
        void visit(int entity, int field, FieldValue value);
    }

    /** One stored value of an integer field. */
    public record Past(long micros, long value) {}

    ValueReader(Session session) {
        this.session = session;
    }

    /**
     * Visits the cached value of the first {@code fieldCount} fields on each entity, without allocating. Each call into
     * DCGM clears 4 MB however little it asks for, so ask for all at once. One field that the engine does not {@linkplain
     * Dcgm#knows know} fails the whole read.
     */
    public void latest(List<EntityId> entities, int[] fields, int fieldCount, Visitor visitor) throws DcgmException {
        int values = entities.size() * fieldCount;
        largeRequests = values > mostValues ? largeRequests + 1 : 0;
        if (largeRequests > 4) {
            mostValues = Math.min(MAX_VALUES, values);
        }
        for (int firstField = 0; firstField < fieldCount; firstField += Session.MAX_FIELDS) {
            int width = Math.min(Session.MAX_FIELDS, fieldCount - firstField);
            for (int i = 0; i < width; i++) {
                fieldList.putChar(i * 2, (char) fields[firstField + i]);
            }
            int step = Math.min(EntityGroup.MAX_ENTITIES, mostValues / width);
            for (int first = 0; first < entities.size(); first += step) {
                int height = Math.min(step, entities.size() - first);
                session.check("dcgmEntitiesGetLatestValues", request(entities, first, height, width, CACHED));
                // A cached reply is in request order, and names no entity for a global field.
                for (int i = 0; i < height * width; i++) {
                    if (value.at(i * FieldValue.BYTES).field() != fields[firstField + i % width]) {
                        throw new DcgmException(DcgmException.Kind.OTHER, "DCGM answered for a field not asked for");
                    }
                    visitor.visit(first + i / width, firstField + i % width, value);
                }
            }
        }
    }

    /** Asks the driver now; empty if it has no text. */
    public String liveText(EntityId entity, int field) throws DcgmException {
        return live(entity, field) == FieldValue.Kind.TEXT ? value.text() : "";
    }

    /** Asks the driver now. */
    public OptionalLong liveLong(EntityId entity, int field) throws DcgmException {
        return live(entity, field) == FieldValue.Kind.LONG ? OptionalLong.of(value.asLong()) : OptionalLong.empty();
    }

    /** The values of a watched integer field from a time on, oldest first, without blanks. Meant for rare events. */
    public List<Past> history(EntityId entity, int field, long sinceMicros) throws DcgmException {
        List<Past> found = new ArrayList<>();
        LibDcgm.ValuesCallback collect = (entityGroup, entityId, values, count, user) -> {
            ByteBuffer structs = values.getByteBuffer(0, (long) count * VERSION_1_BYTES);
            FieldValue past = new FieldValue(structs.order(ByteOrder.nativeOrder()));
            for (int i = 0; i < count; i++) {
                if (past.atVersion1(i * VERSION_1_BYTES).kind() == FieldValue.Kind.LONG) {
                    found.add(new Past(past.micros(), past.asLong()));
                }
            }
            return 0;
        };
        // The cursor that DCGM returns skips samples that were being stored during the call, so it goes unused.
        try (EntityGroup group = EntityGroup.create(session, List.of(entity))) {
            group.forEachPart(
                    "dcgmGetValuesSince_v2",
                    new int[] {field},
                    (part, fields) -> session.lib()
                            .dcgmGetValuesSince_v2(
                                    session.handle(), part, fields, sinceMicros, new long[1], collect, null));
        }
        return found;
    }

    /** One value at a time, because a live reply is reordered, and fails as a whole if one field has no value. */
    private FieldValue.Kind live(EntityId entity, int field) throws DcgmException {
        if (FieldCatalog.byId(field).filter(Field::isProfiling).isPresent()) {
            throw new IllegalArgumentException("a live read of profiling field " + field + " crashes libdcgm");
        }
        fieldList.putChar(0, (char) field);
        int code = request(List.of(entity), 0, 1, 1, LIVE);
        if (DcgmException.Kind.of(code) == DcgmException.Kind.DISCONNECTED) {
            session.check("dcgmEntitiesGetLatestValues", code);
        }
        return code == Session.OK ? value.at(0).kind() : FieldValue.Kind.BLANK;
    }

    private int request(List<EntityId> entities, int first, int height, int width, int flags) {
        for (int i = 0; i < height; i++) {
            EntityId entity = entities.get(first + i);
            entityList.putInt(i * 8, entity.kind().code).putInt(i * 8 + 4, entity.id());
        }
        if (reply.capacity() < height * width * FieldValue.BYTES) {
            reply = Structs.allocate(mostValues * FieldValue.BYTES);
            value = new FieldValue(reply);
        }
        return session.lib()
                .dcgmEntitiesGetLatestValues(session.handle(), entityList, height, fieldList, width, flags, reply);
    }
}

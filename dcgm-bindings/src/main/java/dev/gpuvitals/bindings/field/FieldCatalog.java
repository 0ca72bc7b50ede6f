package dev.gpuvitals.bindings.field;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Every field of DCGM 3.3 to 4.6, by id or by any name that it has had. Immutable, and loaded on first use. */
public final class FieldCatalog {
    private static final String PREFIX = "DCGM_FI_";
    private static final int FIRST_NAME_CELL = 4;
    private static final FieldCatalog TABLE = new FieldCatalog(read());

    private final List<Field> fields;
    private final Map<Integer, Field> byId = new HashMap<>();
    private final Map<String, Field> byName = new HashMap<>();

    private FieldCatalog(List<Field> fields) {
        this.fields = List.copyOf(fields);
        for (Field field : fields) {
            byId.put(field.id(), field);
            byName.put(field.name(), field);
            for (String alias : field.aliases()) {
                byName.put(alias, field);
            }
        }
    }

    public static Optional<Field> byId(int id) {
        return Optional.ofNullable(TABLE.byId.get(id));
    }

    /** Finds a field by its current name or an older one, exactly as DCGM's headers spell it. */
    public static Optional<Field> byName(String name) {
        return Optional.ofNullable(TABLE.byName.get(name));
    }

    /** The field with an id that is known to exist, such as one of {@link FieldIds}. */
    public static Field get(int id) {
        Field field = TABLE.byId.get(id);
        if (field == null) {
            throw new IllegalArgumentException("no DCGM field has the id " + id);
        }
        return field;
    }

    /** All fields, in the order of their ids. */
    public static List<Field> all() {
        return TABLE.fields;
    }

    private static List<Field> read() {
        try (InputStream table = Objects.requireNonNull(FieldCatalog.class.getResourceAsStream("fields.tsv"))) {
            List<Field> fields = new ArrayList<>();
            for (String line : new String(table.readAllBytes(), US_ASCII).split("\n", -1)) {
                if (!line.isBlank() && !line.startsWith("#")) {
                    fields.add(parse(line.strip().split("\t", -1)));
                }
            }
            return fields;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Field parse(String[] cells) {
        List<String> aliases = new ArrayList<>();
        for (int i = FIRST_NAME_CELL + 1; i < cells.length; i++) {
            aliases.add(PREFIX.concat(cells[i]));
        }
        Field.Type type = switch (cells[1]) {
            case "i" -> Field.Type.INT64;
            case "d" -> Field.Type.DOUBLE;
            case "s" -> Field.Type.STRING;
            case "b" -> Field.Type.BINARY;
            default -> throw new IllegalStateException("fields.tsv: unknown type " + cells[1]);
        };
        return new Field(
                Integer.parseInt(cells[0]),
                PREFIX.concat(cells[FIRST_NAME_CELL]),
                aliases,
                type,
                cells[2].equals("g") ? Field.Scope.GLOBAL : Field.Scope.ENTITY,
                Field.Level.valueOf(cells[3]));
    }
}

package dev.gpuvitals.bindings.field;

import java.util.List;

/**
 * One DCGM field.
 *
 * @param name its name in the newest DCGM that the catalog knows
 * @param aliases its names in older releases
 * @param level the smallest kind of entity that has a value of its own
 */
public record Field(int id, String name, List<String> aliases, Type type, Scope scope, Level level) {

    public Field {
        aliases = List.copyOf(aliases);
    }

    /** The form in which DCGM delivers the value. */
    public enum Type {
        INT64,
        DOUBLE,
        STRING,
        BINARY
    }

    /** Whether the host has one value, or each entity its own. */
    public enum Scope {
        GLOBAL,
        ENTITY
    }

    /** DCGM's entity groups, under DCGM's names: {@code GPU_I} and {@code GPU_CI} are MIG instances. */
    public enum Level {
        NONE,
        GPU,
        VGPU,
        SWITCH,
        GPU_I,
        GPU_CI,
        LINK,
        CPU,
        CPU_CORE,
        CONNECTX
    }

    /** Whether it comes from the profiling module or GPM, which not every GPU has. */
    public boolean isProfiling() {
        return id >= 1000 && id < 1100;
    }

    public boolean isNumeric() {
        return type == Type.INT64 || type == Type.DOUBLE;
    }
}

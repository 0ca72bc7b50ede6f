package dev.gpuvitals.exporter.source.dcgm;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.Field.Level;

/** A kind of entity, and the fields that DCGM is asked for on it. */
enum EntityFamily {
    GPU,
    GPU_INSTANCE,
    COMPUTE_INSTANCE,
    GPU_LINK,
    SWITCH,
    SWITCH_LINK,
    CPU,
    CPU_CORE;

    /** As in dcgm-exporter, a switch is also asked for its links' fields, and a CPU for its cores'. */
    boolean reads(Field field) {
        Level level = field.level();
        return switch (this) {
            case GPU -> isPerInstance(field) || level == Level.GPU || level == Level.VGPU || level == Level.NONE;
            case GPU_INSTANCE, COMPUTE_INSTANCE -> isPerInstance(field);
            case GPU_LINK -> level == Level.LINK && !isOfSwitches(field);
            case SWITCH -> level == Level.SWITCH || SWITCH_LINK.reads(field);
            case SWITCH_LINK -> level == Level.LINK && isOfSwitches(field);
            case CPU -> level == Level.CPU || level == Level.CPU_CORE;
            case CPU_CORE -> level == Level.CPU_CORE;
        };
    }

    /** Whether an update samples its fields. Those of switches and CPUs come from modules with their own clocks. */
    boolean isSampledOnUpdate() {
        return this == GPU || this == GPU_INSTANCE || this == COMPUTE_INSTANCE;
    }

    /** Whether a MIG instance has its own value of a field. The rest are copied from its GPU, to save driver calls. */
    static boolean isPerInstance(Field field) {
        return field.level() == Level.GPU_I || field.level() == Level.GPU_CI;
    }

    private static boolean isOfSwitches(Field field) {
        return field.id() >= 700 && field.id() < 900;
    }
}

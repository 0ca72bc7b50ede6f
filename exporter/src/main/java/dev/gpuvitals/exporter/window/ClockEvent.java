package dev.gpuvitals.exporter.window;

import java.util.List;
import java.util.Locale;

/** Why a GPU's clocks are held down. Each ordinal is that reason's bit in NVML's mask, and the names are dcgm-exporter's. */
public enum ClockEvent {
    GPU_IDLE,
    CLOCKS_SETTING,
    POWER_CAP,
    HW_SLOWDOWN,
    SYNC_BOOST,
    SW_THERMAL,
    HW_THERMAL,
    HW_POWER_BRAKE,
    DISPLAY_CLOCKS;

    public static final List<ClockEvent> ALL = List.of(values());

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    @SuppressWarnings("EnumOrdinal")
    public int bit() {
        return ordinal();
    }

    public boolean isIn(long mask) {
        return (mask >>> bit() & 1) != 0;
    }

    /** Being idle lowers the clocks too, but slows no work. */
    public boolean isThrottle() {
        return this != GPU_IDLE;
    }
}

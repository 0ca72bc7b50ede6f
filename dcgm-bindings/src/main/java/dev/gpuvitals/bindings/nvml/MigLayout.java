package dev.gpuvitals.bindings.nvml;

import java.util.List;

/**
 * How a GPU is divided.
 *
 * @param capacity the most MIG devices that it can have; 0 if MIG is off
 */
public record MigLayout(int capacity, List<Slice> slices) {
    public static final MigLayout OFF = new MigLayout(0, List.of());

    public MigLayout {
        slices = List.copyOf(slices);
    }

    /**
     * One MIG device: a compute instance within a GPU instance.
     *
     * @param profile the GPU instance's, such as {@code 3g.40gb}; empty if the driver does not name it
     */
    public record Slice(Device device, int gpuInstanceId, int computeInstanceId, String uuid, String profile) {}

    /** A MIG device's name ends in {@code MIG 3g.40gb}, or in {@code MIG 1c.3g.40gb} if it shares its GPU instance. */
    static String profile(String name) {
        int at = name.lastIndexOf("MIG ");
        return at < 0 ? "" : name.substring(at + 4).replaceFirst("^\\d+c\\.", "");
    }
}

package dev.gpuvitals.bindings.nvml;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;

/** How a request ended. */
public enum Status {
    OK,
    /** This GPU, driver or mode has no such value. */
    UNSUPPORTED,
    NOT_PERMITTED,
    /** The GPU has fallen off the bus, or cannot be reached for another reason. */
    GPU_LOST,
    NO_DRIVER,
    NO_LIBRARY,
    FAILED;

    static Status of(int code) {
        return switch (code) {
            case NvmlAbi.SUCCESS -> OK;
            // A driver calls a field, link or metric that it does not know an invalid argument.
            case NvmlAbi.NOT_SUPPORTED,
                    NvmlAbi.INVALID_ARGUMENT,
                    NvmlAbi.FUNCTION_NOT_FOUND,
                    NvmlAbi.VGPU_ECC_NOT_SUPPORTED,
                    NvmlAbi.ARGUMENT_VERSION_MISMATCH,
                    NvmlAbi.DEPRECATED -> UNSUPPORTED;
            case NvmlAbi.NO_PERMISSION -> NOT_PERMITTED;
            case NvmlAbi.GPU_IS_LOST -> GPU_LOST;
            case NvmlAbi.UNINITIALIZED, NvmlAbi.DRIVER_NOT_LOADED -> NO_DRIVER;
            default -> FAILED;
        };
    }
}

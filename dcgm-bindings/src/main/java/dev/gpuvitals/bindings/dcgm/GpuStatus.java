package dev.gpuvitals.bindings.dcgm;

/** What an engine thinks of a GPU, in the order of {@code DcgmEntityStatus_t}. DCGM 3.3 never notices a loss. */
public enum GpuStatus {
    UNKNOWN,
    OK,
    UNSUPPORTED,
    INACCESSIBLE,
    LOST,
    FAKE,
    DISABLED,
    DETACHED;

    static GpuStatus of(int code) {
        return code >= 0 && code < values().length ? values()[code] : UNKNOWN;
    }
}

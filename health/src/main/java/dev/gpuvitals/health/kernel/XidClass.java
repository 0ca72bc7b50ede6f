package dev.gpuvitals.health.kernel;

import java.util.Locale;

/** What an Xid is about, in few enough words to be a metric's label. */
public enum XidClass {
    /** A workload's own fault; the GPU is fine. */
    APPLICATION,
    MEMORY,
    /** The GPU, its firmware or its bus. */
    HARDWARE,
    NVLINK,
    /** A notice, or a code that NVIDIA's catalog does not class. */
    OTHER;

    /** The spelling in labels. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

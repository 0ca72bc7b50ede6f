package dev.gpuvitals.bindings.nvml;

/** The error counters of one NVLink. */
public enum LinkError {
    REPLAY(0),
    RECOVERY(1),
    FLIT_CRC(2),
    DATA_CRC(3);

    final int counter;

    LinkError(int counter) {
        this.counter = counter;
    }
}

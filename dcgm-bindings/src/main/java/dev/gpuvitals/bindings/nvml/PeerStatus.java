package dev.gpuvitals.bindings.nvml;

/** Whether one GPU can reach another directly. */
public enum PeerStatus {
    OK(0),
    CHIPSET_NOT_SUPPORTED(1),
    GPU_NOT_SUPPORTED(2),
    TOPOLOGY_NOT_SUPPORTED(3),
    DISABLED_BY_REGISTRY_KEY(4),
    NOT_SUPPORTED(5),
    UNKNOWN(6);

    private final int number;

    PeerStatus(int number) {
        this.number = number;
    }

    /** The number under which NVIDIA's tools report it. */
    public int number() {
        return number;
    }
}

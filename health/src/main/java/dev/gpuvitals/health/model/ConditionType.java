package dev.gpuvitals.health.model;

/** The node conditions. True means a problem, as in node-problem-detector. */
public enum ConditionType {
    GPU("GpuUnhealthy"),
    DRIVER("GpuDriverUnhealthy"),
    RUNTIME("GpuRuntimeUnhealthy"),
    FABRIC("GpuFabricUnhealthy"),
    DEGRADED("GpuDegraded");

    private final String label;

    ConditionType(String label) {
        this.label = label;
    }

    /** The condition's type on the Node, in JSON and in labels. */
    public String label() {
        return label;
    }
}

package dev.gpuvitals.exporter.workload;

/** One device that the kubelet has given to one container. */
record Allocation(Container container, Grant grant) {

    record Container(String namespace, String pod, String name) {}

    /** How the device was given. */
    sealed interface Grant {}

    /** By a device plugin, under its id for the device. */
    record PluginDevice(String id) implements Grant {}

    /** By NVIDIA's DRA driver. */
    record Claim(String namespace, String name, String pool, String device) implements Grant {
        static final String DRIVER = "gpu.nvidia.com";
    }
}

package dev.gpuvitals.exporter.text;

import dev.gpuvitals.exporter.sample.Entity;

/** The labels of every per-GPU {@code gpuvitals_*} series, which join it with the {@code DCGM_*} series. */
public final class GpuLabels {
    private GpuLabels() {}

    public static Labels of(Entity.Gpu gpu) {
        return of(Integer.toString(gpu.id()), gpu.uuid(), gpu.pciBusId());
    }

    /** An empty value stands for a label that is unknown, as it does in Prometheus. */
    public static Labels of(String id, String uuid, String pciBusId) {
        return Labels.of("gpu", id).and("UUID", uuid).and("pci_bus_id", pciBusId);
    }
}

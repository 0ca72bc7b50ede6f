package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.PciAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The kernel module's list of GPUs. Neither NVML nor DCGM names a GPU that was lost before we asked, and without an
 * address no check could name that GPU. Only the folder is listed: reading a file in it would call the driver.
 */
record KernelRoster(HostRoot host) {
    private static final String FOLDER = "/proc/driver/nvidia/gpus";

    /** Gives addresses to the GPUs that have none, if the addresses left over are just as many. */
    List<Entity> complete(List<Entity> entities) {
        List<Entity.Gpu> gpus = entities.stream()
                .filter(Entity.Gpu.class::isInstance)
                .map(Entity.Gpu.class::cast)
                .toList();
        List<Entity.Gpu> nameless =
                gpus.stream().filter(gpu -> gpu.pciBusId().isEmpty()).toList();
        List<PciAddress> spare = nameless.isEmpty() ? new ArrayList<>() : addresses();
        gpus.forEach(gpu -> PciAddress.parse(gpu.pciBusId()).ifPresent(spare::remove));
        List<Entity> all = new ArrayList<>(entities);
        if (spare.size() == nameless.size()) {
            // Both number GPUs in the order of their addresses.
            for (int i = 0; i < spare.size(); i++) {
                PciAddress pci = spare.get(i);
                String busId = String.format(Locale.ROOT, "%08X:%02X:%02X.0", pci.domain(), pci.bus(), pci.device());
                all.set(
                        all.indexOf(nameless.get(i)),
                        new Entity.Gpu(nameless.get(i).id(), "", busId, "", -1));
            }
        }
        return List.copyOf(all);
    }

    private List<PciAddress> addresses() {
        try {
            return new ArrayList<>(host.list(FOLDER).stream()
                    .map(PciAddress::parse)
                    .flatMap(Optional::stream)
                    .sorted()
                    .toList());
        } catch (IOException unreadable) {
            return new ArrayList<>();
        }
    }
}

package dev.gpuvitals.health.fact;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Fact;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.PciBus;
import dev.gpuvitals.health.host.PciDevice;
import dev.gpuvitals.health.host.ProcessTable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The host readers as facts, for {@link Observation#get}. */
public final class HostFacts {
    public static final Fact<Optional<Boot>> BOOT = node -> node.mode() == Observation.Mode.CONTINUOUS
            ? node.host().memory(BootWatch.class, BootWatch::new).read(node.host(), node.now())
            : Boot.read(node.host(), node.now());

    public static final Fact<ProcessTable> PROCESSES = node -> node.host().processes();

    public static final Fact<PciBus> PCI = node -> node.host().pci();

    /** The GPUs on the bus that are not passed through to a virtual machine. */
    public static final Fact<List<PciDevice>> HOST_GPUS = node -> node.get(PCI).gpusForHost(node.host());

    /** The moment that the host's files show, to measure their ages from: now, or offline, when they were copied. */
    public static final Fact<Instant> MOMENT = node -> node.mode() == Observation.Mode.OFFLINE
            ? node.get(BOOT).map(boot -> boot.at().plus(boot.uptime())).orElse(node.now())
            : node.now();

    private HostFacts() {}
}

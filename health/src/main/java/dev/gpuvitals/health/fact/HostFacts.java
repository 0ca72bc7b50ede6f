package dev.gpuvitals.health.fact;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Observation.Fact;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.PciBus;
import dev.gpuvitals.health.host.ProcessTable;
import java.time.Instant;
import java.util.Optional;

/** The host readers as facts, for {@link Observation#get}. */
public final class HostFacts {
    public static final Fact<Optional<Boot>> BOOT = node -> Boot.read(node.host(), node.now());

    public static final Fact<ProcessTable> PROCESSES = node -> node.host().processes();

    public static final Fact<PciBus> PCI = node -> node.host().pci();

    /** The moment that the host's files show, to measure their ages from: now, or offline, when they were copied. */
    public static final Fact<Instant> MOMENT = node -> node.mode() == Observation.Mode.OFFLINE
            ? node.get(BOOT).map(boot -> boot.at().plus(boot.uptime())).orElse(node.now())
            : node.now();

    private HostFacts() {}
}

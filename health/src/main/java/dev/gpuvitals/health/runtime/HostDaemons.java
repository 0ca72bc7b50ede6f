package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.host.internal.ProcessOrigin;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the node's own kubelet and runtime among its processes. */
final class HostDaemons {
    private HostDaemons() {}

    /** Oldest first. */
    static List<HostProcess> named(Observation node, String... programs) throws IOException {
        return NodeProcesses.daemons(node.host(), node.get(HostFacts.PROCESSES), programs);
    }

    /** The process that serves an endpoint. Several containerds can run at once: Docker's, k3s's and the system's. */
    static Optional<HostProcess> serving(Observation node, KubeletEndpoint endpoint) throws IOException {
        Flavor flavor = endpoint.flavor();
        for (HostProcess process : named(node, flavor.program)) {
            boolean command = Stream.of("config", "status", "wipe", "--version").anyMatch(process.argv()::contains);
            if (!command && (!flavor.isContainerd() || serves(node.host(), process, endpoint))) {
                return Optional.of(process);
            }
        }
        return Optional.empty();
    }

    private static boolean serves(HostRoot host, HostProcess containerd, KubeletEndpoint endpoint) throws IOException {
        Optional<String> address = containerd.option("--address", "-address", "-a");
        if (address.isPresent()) {
            return host.resolve(address.get()).equals(host.resolve(endpoint.socket()));
        }
        String telltale = containerd
                .option("--config", "-config", "-c")
                .or(() -> ProcessOrigin.link(host, containerd.pid(), "exe"))
                .orElse(containerd.argv().stream().findFirst().orElse(""));
        return Flavor.owning(telltale) == endpoint.flavor();
    }
}

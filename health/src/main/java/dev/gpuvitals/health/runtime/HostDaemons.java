package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Picks the node's own daemons out of the process table, which also shows those of kind and Docker-in-Docker pods. */
final class HostDaemons {
    private HostDaemons() {}

    /** Those in the host's pid namespace, oldest first. */
    static List<HostProcess> named(Observation node, String... programs) throws IOException {
        Optional<String> own = link(node.host(), 1, "ns/pid");
        List<HostProcess> found = new ArrayList<>();
        for (HostProcess process : node.get(HostFacts.PROCESSES).named(programs)) {
            Optional<String> namespace = link(node.host(), process.pid(), "ns/pid");
            if (own.isEmpty() || namespace.isEmpty() || own.equals(namespace)) {
                found.add(process);
            }
        }
        return found;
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

    /** Empty where the link is absent or needs more privilege. */
    static Optional<String> link(HostRoot host, int pid, String name) {
        try {
            return host.linkTarget("/proc/" + pid + "/" + name);
        } catch (IOException hidden) {
            return Optional.empty();
        }
    }

    private static boolean serves(HostRoot host, HostProcess containerd, KubeletEndpoint endpoint) throws IOException {
        Optional<String> address = containerd.option("--address", "-address", "-a");
        if (address.isPresent()) {
            return host.resolve(address.get()).equals(host.resolve(endpoint.socket()));
        }
        String telltale = containerd
                .option("--config", "-config", "-c")
                .or(() -> link(host, containerd.pid(), "exe"))
                .orElse(containerd.argv().stream().findFirst().orElse(""));
        return Flavor.owning(telltale) == endpoint.flavor();
    }
}

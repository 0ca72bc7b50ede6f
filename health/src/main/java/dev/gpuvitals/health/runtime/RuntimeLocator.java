package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.runtime.config.CommandLine;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Finds the runtime that the kubelet uses, and remembers it, since the kubelet and the daemon are both gone during an
 * outage. It forgets one that has been removed from the node. While the daemon lives, a look costs one small read. Safe for any thread.
 */
final class RuntimeLocator {
    /** How often the process table is searched while a daemon is known, and while no runtime is. */
    private static final Duration SEARCH_EVERY = Duration.ofSeconds(30);

    /** How often it is searched for a daemon that has gone. */
    private static final Duration SEARCH_WHILE_GONE = Duration.ofMillis(1500);

    private final LongSupplier nanoClock;
    private Optional<ContainerRuntime> known = Optional.empty();
    /** A file that goes when what is known is removed. */
    private Optional<String> footprint = Optional.empty();

    private boolean searched;
    private long searchedAt;

    RuntimeLocator(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    Optional<ContainerRuntime> locate(Observation node) throws IOException {
        return locate(node, SEARCH_EVERY);
    }

    /** For a check that scans the processes anyway. It brings the search into its own round, which saves a scan. */
    Optional<ContainerRuntime> locateWithScan(Observation node) throws IOException {
        return locate(node, SEARCH_EVERY.dividedBy(10));
    }

    private synchronized Optional<ContainerRuntime> locate(Observation node, Duration maxAge) throws IOException {
        long now = nanoClock.getAsLong();
        Duration age = Duration.ofNanos(now - searchedAt);
        if (!searched || age.compareTo(maxAge) >= 0 || isStale(node.host(), age)) {
            known = search(node);
            searched = true;
            searchedAt = now;
        }
        return known;
    }

    private boolean isStale(HostRoot host, Duration age) throws IOException {
        if (known.isEmpty()) {
            return false;
        }
        Optional<HostProcess> daemon = known.get().daemon();
        return daemon.isEmpty()
                ? age.compareTo(SEARCH_WHILE_GONE) >= 0
                : !daemon.get().isRunning(host);
    }

    private Optional<ContainerRuntime> search(Observation node) throws IOException {
        boolean installed = footprint.isPresent() && node.host().exists(footprint.get());
        Optional<ContainerRuntime> remembered = known.filter(runtime -> installed);
        Optional<KubeletEndpoint> earlier =
                remembered.map(runtime -> new KubeletEndpoint(runtime.flavor(), runtime.socket()));
        Optional<HostProcess> kubelet = KubeletEndpoint.kubelet(node);
        Optional<KubeletEndpoint> endpoint;
        if (kubelet.isPresent()) {
            endpoint = Optional.of(KubeletEndpoint.of(node.host(), kubelet.get()));
        } else {
            boolean hadKubelet = remembered.filter(ContainerRuntime::hasKubelet).isPresent();
            endpoint = hadKubelet ? earlier : KubeletEndpoint.configured(node.host());
        }
        boolean hasKubelet = endpoint.isPresent();
        if (endpoint.isEmpty()) {
            endpoint = standalone(node).or(() -> earlier);
        }
        if (endpoint.isEmpty()) {
            return Optional.empty();
        }
        Flavor flavor = endpoint.get().flavor();
        Optional<HostProcess> daemon = HostDaemons.serving(node, endpoint.get());
        Optional<HostProcess> witness = hasKubelet ? kubelet : daemon;
        if (witness.isPresent() || !installed) {
            footprint = footprint(node.host(), witness, endpoint.get());
        }
        CommandLine flags;
        if (daemon.isPresent()) {
            flags = new CommandLine(daemon.get().argv());
        } else if (known.isPresent() && endpoint.equals(earlier)) {
            flags = known.get().flags();
        } else {
            // The unit of a distribution starts the distribution, whose flags are not containerd's.
            flags = UnitFile.execStart(
                    node.host(), flavor.isContainerd() && flavor != Flavor.CONTAINERD ? List.of() : flavor.units());
        }
        return Optional.of(new ContainerRuntime(flavor, endpoint.get().socket(), hasKubelet, daemon, flags));
    }

    /** The first that exists. {@code kubeadm reset} removes the kubelet's configs and leaves its program. */
    private static Optional<String> footprint(HostRoot host, Optional<HostProcess> process, KubeletEndpoint endpoint)
            throws IOException {
        List<String> files = new ArrayList<>();
        if (process.isPresent()) {
            CommandLine flags = KubeletEndpoint.flags(process.get());
            files.addAll(flags.values("--config", "--kubeconfig"));
            flags.words().stream().findFirst().ifPresent(files::add);
            files.addAll(List.of(endpoint.flavor().config, endpoint.socket()));
        }
        for (String file : files) {
            if (file.startsWith("/") && host.exists(file)) {
                return Optional.of(file);
            }
        }
        return Optional.empty();
    }

    /** With no sign of a kubelet, a runtime counts if it runs. Where processes cannot be seen, its files count too. */
    private static Optional<KubeletEndpoint> standalone(Observation node) throws IOException {
        List<Flavor> flavors = List.of(Flavor.CRIO, Flavor.DOCKER, Flavor.CONTAINERD);
        for (Flavor flavor : flavors) {
            KubeletEndpoint endpoint = KubeletEndpoint.usual(flavor);
            if (HostDaemons.serving(node, endpoint).isPresent() || node.host().exists(flavor.socket)) {
                return Optional.of(endpoint);
            }
        }
        for (Flavor flavor : flavors) {
            if (!node.get(HostFacts.PROCESSES).isVisible() && node.host().exists(flavor.config)) {
                return Optional.of(KubeletEndpoint.usual(flavor));
            }
        }
        return Optional.empty();
    }
}

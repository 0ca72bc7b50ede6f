package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.runtime.config.CommandLine;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * The runtime that this node's pods run on.
 *
 * @param socket the host path of its CRI socket
 * @param hasKubelet whether anything shows that a kubelet depends on it
 * @param daemon its process, if one runs
 * @param flags that process's command line, or else its unit's
 */
record ContainerRuntime(
        Flavor flavor, String socket, boolean hasKubelet, Optional<HostProcess> daemon, CommandLine flags) {

    String label() {
        return flavor.label;
    }

    /** The config file that a flag names. */
    Optional<String> namedConfig() {
        return (flavor == Flavor.DOCKER ? flags.value("--config-file") : flags.value("--config", "-config", "-c"))
                .filter(path -> !path.isEmpty() && !path.contains("$"));
    }

    Optional<Instant> started(Observation node) throws IOException {
        return node.get(HostFacts.BOOT)
                .flatMap(boot -> daemon.map(process -> boot.at().plus(process.startedAfterBoot())));
    }

    String describeDaemon(Observation node) throws IOException {
        if (daemon.isEmpty()) {
            return node.get(HostFacts.PROCESSES).isVisible()
                    ? "no " + flavor.program + " process runs"
                    : "the host's processes are not visible";
        }
        return flavor.program + " runs as pid " + daemon.get().pid()
                + started(node)
                        .map(at -> ", started " + at.truncatedTo(ChronoUnit.SECONDS))
                        .orElse("");
    }
}

package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.runtime.config.CommandLine;
import dev.gpuvitals.health.runtime.config.YamlKey;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Which CRI socket the kubelet is told to use. */
record KubeletEndpoint(Flavor flavor, String socket) {
    private static final String FLAG = "--container-runtime-endpoint";
    private static final String KUBELET_CONFIG = "/var/lib/kubelet/config.yaml";
    private static final String K3S_CONFIG = "/etc/rancher/k3s/config.yaml";
    private static final String DOCKERSHIM = "/run/dockershim.sock";

    static KubeletEndpoint usual(Flavor flavor) {
        return new KubeletEndpoint(flavor, flavor.socket);
    }

    /** The node's running kubelet, or the program that embeds one. */
    static Optional<HostProcess> kubelet(Observation node) throws IOException {
        for (HostProcess process : HostDaemons.named(node, "kubelet", "kubelite", "k3s", "k3s-server", "k3s-agent")) {
            CommandLine flags = flags(process);
            boolean serves = process.isNamed("kubelet", "kubelite")
                    || ((flags.has("server") || flags.has("agent")) && !flags.has("--disable-agent"));
            if (serves && !flags.has("--version") && !flags.has("--help")) {
                return Optional.of(process);
            }
        }
        return Optional.empty();
    }

    static KubeletEndpoint of(HostRoot host, HostProcess kubelet) throws IOException {
        CommandLine flags = flags(kubelet);
        if (kubelet.isNamed("kubelet")) {
            return ofKubelet(host, flags, flags.value("--config"));
        } else if (kubelet.isNamed("kubelite")) {
            CommandLine args = CommandLine.split(
                    host.text("/var/snap/microk8s/current/args/kubelet").orElse(""));
            Optional<String> endpoint = args.value(FLAG).filter(value -> !value.contains("$"));
            return endpoint.isPresent() ? at(host, endpoint.get()) : usual(Flavor.MICROK8S);
        }
        return ofK3s(host, flags);
    }

    /** k3s overwrites its arguments with one string. */
    static CommandLine flags(HostProcess process) {
        return CommandLine.split(String.join(" ", process.argv()));
    }

    /** From the files of a kubelet that is not running. It exits while its runtime is down, and so does k3s. */
    static Optional<KubeletEndpoint> configured(HostRoot host) throws IOException {
        Optional<String> kubeadm = host.text("/var/lib/kubelet/kubeadm-flags.env");
        if (kubeadm.isPresent() || host.exists(KUBELET_CONFIG)) {
            return Optional.of(ofKubelet(host, CommandLine.split(kubeadm.orElse("")), Optional.of(KUBELET_CONFIG)));
        }
        for (Flavor flavor : List.of(Flavor.K3S, Flavor.RKE2, Flavor.MICROK8S, Flavor.K0S)) {
            if (host.exists(flavor.config)) {
                return Optional.of(usual(flavor));
            }
        }
        return Optional.empty();
    }

    private static KubeletEndpoint ofKubelet(HostRoot host, CommandLine flags, Optional<String> config)
            throws IOException {
        if (flags.value("--container-runtime").equals(Optional.of("docker"))) {
            return new KubeletEndpoint(Flavor.DOCKER, DOCKERSHIM);
        }
        Optional<String> endpoint = flags.value(FLAG);
        if (endpoint.isEmpty() && config.isPresent()) {
            endpoint = YamlKey.find(host.text(config.get()).orElse(""), "containerRuntimeEndpoint");
        }
        if (endpoint.isPresent()) {
            return at(host, endpoint.get());
        }
        if (host.exists(DOCKERSHIM)) {
            return new KubeletEndpoint(Flavor.DOCKER, DOCKERSHIM);
        }
        // The kubelet's default is containerd's socket, but a drop-in that we do not read can name another.
        for (Flavor flavor : List.of(Flavor.CRIO, Flavor.K0S)) {
            if (host.exists(flavor.socket)) {
                return usual(flavor);
            }
        }
        return usual(Flavor.CONTAINERD);
    }

    private static KubeletEndpoint ofK3s(HostRoot host, CommandLine flags) throws IOException {
        CommandLine unit = UnitFile.execStart(host, Flavor.K3S.units());
        String config = host.text(K3S_CONFIG).orElse("");
        Optional<String> endpoint = flags.value(FLAG).or(() -> unit.value(FLAG));
        if (endpoint.isEmpty()) {
            endpoint = YamlKey.find(config, "container-runtime-endpoint");
        }
        if (endpoint.isPresent()) {
            return at(host, endpoint.get());
        }
        boolean docker = flags.has("--docker")
                || unit.has("--docker")
                || YamlKey.find(config, "docker").equals(Optional.of("true"));
        return docker ? new KubeletEndpoint(Flavor.DOCKER, "/run/k3s/cri-dockerd/cri-dockerd.sock") : usual(Flavor.K3S);
    }

    private static KubeletEndpoint at(HostRoot host, String endpoint) throws IOException {
        String socket = endpoint.replaceFirst("^unix:/*", "/");
        Flavor flavor = socket.contains("cri-dockerd") ? Flavor.DOCKER : Flavor.owning(socket);
        // k3s embeds its kubelet, so a separate one on this socket is RKE2's, unless only k3s has files here.
        boolean rke2 = flavor == Flavor.K3S && (host.exists(Flavor.RKE2.config) || !host.exists(Flavor.K3S.config));
        return new KubeletEndpoint(rke2 ? Flavor.RKE2 : flavor, socket);
    }
}

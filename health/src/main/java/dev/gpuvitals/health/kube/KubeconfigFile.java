package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.Config;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a kubeconfig. fabric8's own reader would load a class for every kind of Kubernetes object, some 10 MiB. */
final class KubeconfigFile {
    private static final int MAX_BYTES = 1 << 20;

    private KubeconfigFile() {}

    /** The files that it names are made absolute, from its own folder. */
    static Config read(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException(Files.exists(file) ? "not a readable file" : "no such file");
        }
        if (Files.size(file) > MAX_BYTES) {
            throw new IOException("larger than 1 MiB");
        }
        Config config = parse(file);
        Path place = file.toAbsolutePath();
        for (NamedCluster named : entries(config.getClusters())) {
            Cluster cluster = named.getCluster();
            if (cluster != null) {
                cluster.setCertificateAuthority(beside(place, cluster.getCertificateAuthority()));
            }
        }
        for (NamedAuthInfo named : entries(config.getUsers())) {
            if (named.getUser() != null) {
                anchor(place, named.getUser());
            }
        }
        return config;
    }

    static <T> List<T> entries(@Nullable List<T> list) {
        return list == null ? List.of() : list.stream().filter(Objects::nonNull).toList();
    }

    private static Config parse(Path file) throws IOException {
        YAMLMapper yaml = new YAMLMapper();
        try {
            yaml.readTree(file.toFile());
        } catch (JacksonException malformed) {
            // The parser's message quotes the file, which holds secrets. Only its line number is passed on.
            JsonLocation at = malformed.getLocation();
            throw new IOException(at == null ? "not a kubeconfig" : "bad YAML near line " + at.getLineNr());
        }
        try {
            return Objects.requireNonNull(yaml.readValue(file.toFile(), Config.class));
        } catch (JacksonException | RuntimeException otherShape) {
            throw new IOException("not a kubeconfig");
        }
    }

    private static void anchor(Path place, AuthInfo user) {
        user.setClientCertificate(beside(place, user.getClientCertificate()));
        user.setClientKey(beside(place, user.getClientKey()));
        user.setTokenFile(beside(place, user.getTokenFile()));
        ExecConfig plugin = user.getExec();
        // A bare command is looked up on PATH.
        if (plugin != null && plugin.getCommand() != null && plugin.getCommand().contains("/")) {
            plugin.setCommand(beside(place, plugin.getCommand()));
        }
    }

    private static @Nullable String beside(Path place, @Nullable String name) {
        return name == null || name.isEmpty()
                ? null
                : place.resolveSibling(name).toString();
    }
}

package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpuvitals.health.kube.internal.Credentials;
import dev.gpuvitals.health.kube.internal.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The ways to log in to an API server. */
sealed interface Account extends Login {
    /** Whether to load it again when it is refused or has expired. */
    default boolean rotates() {
        return true;
    }

    /** The account that the kubelet mounts into a pod. */
    record InCluster(String server, Path folder) implements Account {
        @Override
        public String name() {
            return "service account " + folder;
        }

        @Override
        public Credentials load() throws IOException {
            Path namespace = folder.resolve("namespace");
            return new KubeContext(
                            Json.object()
                                    .put("server", server)
                                    .put(
                                            "certificate-authority",
                                            folder.resolve("ca.crt").toString()),
                            Json.object()
                                    .put("tokenFile", folder.resolve("token").toString()),
                            Files.isReadable(namespace)
                                    ? Files.readString(namespace).strip()
                                    : "")
                    .logIn(KubeContext.Caller.SERVICE);
        }
    }

    /** A person's own login, for a command that they run. */
    record Personal(List<Path> files, Optional<String> context) implements Account {
        @Override
        public String name() {
            return "kubeconfig " + files.stream().map(Path::toString).collect(Collectors.joining(":"));
        }

        @Override
        public Credentials load() throws IOException {
            return UserKubeconfig.read(files, context).logIn(KubeContext.Caller.PERSON);
        }

        /** A command ends at the first refusal, and must not ask for a second login on its way out. */
        @Override
        public boolean rotates() {
            return false;
        }
    }

    /** The current context of a kubeconfig. */
    record Kubeconfig(Path file) implements Account {
        @Override
        public String name() {
            return "kubeconfig " + file;
        }

        @Override
        public Credentials load() throws IOException {
            KubeconfigFile config = KubeconfigFile.read(file);
            KubeContext.Entries entries =
                    (kind, name) -> config.entries(kind, name).reduce((first, last) -> last);
            JsonNode context = entries.find("context", config.currentContext())
                    .filter(ObjectNode.class::isInstance)
                    .orElseThrow(() -> new IOException("current-context names none of its contexts"));
            return KubeContext.of(context, entries).logIn(KubeContext.Caller.SERVICE);
        }
    }
}

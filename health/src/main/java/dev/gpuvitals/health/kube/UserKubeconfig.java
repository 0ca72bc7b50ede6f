package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.input.internal.Printable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A person's kubeconfig, found and merged as kubectl does. The agent never uses it. */
final class UserKubeconfig {
    private UserKubeconfig() {}

    /** Those of {@code KUBECONFIG} that exist, or without that variable {@code ~/.kube/config} if it does. */
    static List<Path> files(Map<String, String> env) {
        String listed = env.getOrDefault("KUBECONFIG", "");
        String home = env.getOrDefault("HOME", "");
        Stream<String> names = listed.isEmpty()
                ? Stream.of(home.isEmpty() ? "" : home + "/.kube/config")
                : Stream.of(listed.split(File.pathSeparator, -1));
        return names.filter(name -> !name.isEmpty())
                .map(Path::of)
                .filter(Files::exists)
                .distinct()
                .toList();
    }

    /** Just the chosen context. The first file to set a value or to list a name wins. */
    static KubeContext read(List<Path> files, Optional<String> chosen) throws IOException {
        List<KubeconfigFile> all = new ArrayList<>();
        for (Path file : files) {
            try {
                // kubectl passes over an empty file.
                if (!Files.isRegularFile(file) || Files.size(file) > 0) {
                    all.add(KubeconfigFile.read(file));
                }
            } catch (IOException e) {
                throw new IOException((files.size() > 1 ? file + ": " : "") + e.getMessage(), e);
            }
        }
        String name = chosen.or(() -> all.stream()
                        .map(KubeconfigFile::currentContext)
                        .filter(current -> !current.isEmpty())
                        .findFirst())
                .orElseThrow(() -> new IOException("it has no current-context; give --context"));
        KubeContext.Entries entries = (kind, wanted) ->
                all.stream().flatMap(file -> file.entries(kind, wanted)).findFirst();
        JsonNode context = entries.find("context", name)
                .filter(JsonNode::isObject)
                .orElseThrow(() -> new IOException("it has no context " + Printable.quote(name)));
        return KubeContext.of(context, entries);
    }
}

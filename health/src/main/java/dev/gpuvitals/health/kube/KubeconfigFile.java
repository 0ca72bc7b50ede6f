package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.input.internal.SettingsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One kubeconfig as a tree. The files that it names are made absolute, from its own folder. */
final class KubeconfigFile {
    private final JsonNode root;

    private KubeconfigFile(JsonNode root) {
        this.root = root;
    }

    static KubeconfigFile read(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException(Files.exists(file) ? "not a readable file" : "no such file");
        }
        if (Files.size(file) > SettingsFile.MAX_BYTES) {
            throw new IOException("larger than 1 MiB");
        }
        try {
            return parse(SettingsFile.read(file), file.toAbsolutePath());
        } catch (InputException changedMeanwhile) {
            throw new IOException("not a readable file", changedMeanwhile);
        }
    }

    static KubeconfigFile parse(String text, Path place) throws IOException {
        JsonNode root;
        try {
            root = yaml(text);
        } catch (JacksonException malformed) {
            // The parser's message quotes the file, which holds secrets. Only its line number is passed on.
            JsonLocation at = malformed.getLocation();
            throw new IOException(at == null ? "not a kubeconfig" : "bad YAML near line " + at.getLineNr());
        }
        if (!root.isObject()) {
            throw new IOException("not a kubeconfig");
        }
        for (JsonNode named : root.path("clusters")) {
            anchor(place, named.path("cluster"), "certificate-authority");
        }
        for (JsonNode named : root.path("users")) {
            JsonNode user = named.path("user");
            anchor(place, user, "client-certificate");
            anchor(place, user, "client-key");
            anchor(place, user, "tokenFile");
            // A bare command is looked up on PATH.
            if (Json.text(user.path("exec"), "command").contains("/")) {
                anchor(place, user.path("exec"), "command");
            }
        }
        return new KubeconfigFile(root);
    }

    /** The first document. */
    static JsonNode yaml(String text) throws IOException {
        try (JsonParser parser = new YAMLFactory().createParser(text)) {
            return parser.nextToken() == null ? MissingNode.getInstance() : JsonTrees.read(parser);
        } catch (IllegalArgumentException badEscapeOrTag) {
            throw new IOException("bad YAML");
        }
    }

    String currentContext() {
        return Json.text(root, "current-context");
    }

    /** What it lists as a cluster, a user or a context of this name. */
    Stream<JsonNode> entries(String kind, String name) {
        return root.path(kind + "s")
                .valueStream()
                .filter(named -> named.hasNonNull("name") && name.equals(Json.text(named, "name")))
                .map(named -> named.path(kind));
    }

    private static void anchor(Path place, JsonNode parent, String key) throws IOException {
        String name = Json.text(parent, key);
        if (parent instanceof ObjectNode object && !name.isEmpty()) {
            try {
                object.put(key, place.resolveSibling(name).toString());
            } catch (InvalidPathException e) {
                throw new IOException(key + " is not the name of a file");
            }
        }
    }
}

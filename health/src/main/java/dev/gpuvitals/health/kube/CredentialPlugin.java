package dev.gpuvitals.health.kube;

import static dev.gpuvitals.health.kube.Json.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpuvitals.health.kube.KubeContext.Caller;
import dev.gpuvitals.health.kube.KubeContext.Proof;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Runs a kubeconfig's exec plugin. What it prints is a secret, and no error quotes it. */
final class CredentialPlugin {
    /** A credential is replaced this long before its end, so that it holds on its way to the server. */
    private static final int MARGIN_SECONDS = 10;

    private CredentialPlugin() {}

    /**
     * The token or certificate that it prints, in place of the written ones. A service's plugin is ended at the limit.
     * A person's may wait for them to log in.
     */
    static Proof run(JsonNode plugin, JsonNode cluster, String authority, Caller caller, Proof written, Duration limit)
            throws IOException {
        JsonNode status =
                parse(plugin, output(plugin, cluster, authority, caller, limit)).path("status");
        String token = text(status, "token");
        String certificate = text(status, "clientCertificateData");
        String key = text(status, "clientKeyData");
        if (!certificate.isEmpty() && !key.isEmpty()) {
            return new Proof(() -> token, KubeTls.decode(certificate), KubeTls.decode(key), expiry(status));
        } else if (token.isEmpty()) {
            throw new IOException(name(plugin) + " gave no token or certificate");
        }
        return new Proof(() -> token, written.certificate(), written.key(), expiry(status));
    }

    @SuppressWarnings("SystemConsoleNull") // Where Java 22 to 24 claim a console, the plugin just inherits the input.
    private static byte[] output(JsonNode plugin, JsonNode cluster, String authority, Caller caller, Duration limit)
            throws IOException {
        boolean interactive = caller == Caller.PERSON
                && System.console() != null
                && !text(plugin, "interactiveMode").equals("Never");
        Process process;
        try {
            ProcessBuilder command = new ProcessBuilder(words(plugin, caller))
                    .redirectInput(interactive ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE)
                    .redirectError(ProcessBuilder.Redirect.INHERIT);
            for (JsonNode variable : plugin.path("env")) {
                command.environment().put(text(variable, "name"), text(variable, "value"));
            }
            command.environment().put("KUBERNETES_EXEC_INFO", request(plugin, cluster, authority, interactive));
            process = command.start();
        } catch (IOException | IllegalArgumentException e) {
            String hint = Json.message(text(plugin, "installHint"));
            throw new IOException(name(plugin) + " cannot be started" + (hint.isEmpty() ? "" : ". " + hint), e);
        }
        CompletableFuture<Boolean> late = new CompletableFuture<>();
        if (caller == Caller.SERVICE) {
            var unused = late.completeOnTimeout(true, limit.toNanos(), TimeUnit.NANOSECONDS)
                    .thenAccept(expired -> {
                        if (expired) {
                            kill(process.toHandle());
                        }
                    });
        }
        try (InputStream out = process.getInputStream()) {
            process.getOutputStream().close();
            byte[] printed = out.readNBytes(1 << 20);
            if (out.read() >= 0 || process.waitFor() != 0) {
                throw new IOException(name(plugin) + (late.isDone() ? " did not finish in time" : " failed"));
            }
            return printed;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped");
        } finally {
            late.complete(false);
            process.destroy();
        }
    }

    /** Its children would keep its output open. */
    private static void kill(ProcessHandle plugin) {
        List<ProcessHandle> children = plugin.descendants().toList();
        plugin.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** A person's plugin gets its arguments as they are, as under kubectl. A service's may use the shell's variables. */
    private static List<String> words(JsonNode plugin, Caller caller) {
        List<String> words = new ArrayList<>(List.of(text(plugin, "command")));
        plugin.path("args").forEach(word -> words.add(word.asText("")));
        if (caller == Caller.PERSON) {
            return words;
        }
        return List.of(
                "sh",
                "-c",
                words.stream()
                        .map(word -> word.matches("[^ \"']*") ? word : '"' + word.replace("\"", "\\\"") + '"')
                        .collect(Collectors.joining(" ")));
    }

    private static JsonNode parse(JsonNode plugin, byte[] printed) throws IOException {
        String text = new String(printed, UTF_8);
        try {
            JsonNode credential = text.stripLeading().startsWith("{\"")
                    ? Json.next(Json.wholeParser(new ByteArrayInputStream(printed)))
                    : KubeconfigFile.yaml(text.replace('\t', ' '));
            if (credential.isObject()) {
                return credential;
            }
        } catch (JacksonException quotesTheCredential) {
            // Refused below.
        }
        throw new IOException(name(plugin) + " printed no ExecCredential");
    }

    private static Instant expiry(JsonNode status) {
        try {
            return Instant.parse(text(status, "expirationTimestamp")).minusSeconds(MARGIN_SECONDS);
        } catch (DateTimeException usedUntilItIsRefused) {
            return Instant.MAX;
        }
    }

    private static String request(JsonNode plugin, JsonNode cluster, String authority, boolean interactive) {
        ObjectNode request =
                Json.object().put("apiVersion", text(plugin, "apiVersion")).put("kind", "ExecCredential");
        ObjectNode spec = request.putObject("spec").put("interactive", interactive);
        if (Json.flag(plugin, "provideClusterInfo")) {
            ObjectNode about = spec.putObject("cluster").put("server", text(cluster, "server"));
            if (!authority.isEmpty()) {
                about.put(
                        "certificate-authority-data",
                        Base64.getEncoder().encodeToString(authority.getBytes(ISO_8859_1)));
            }
            for (JsonNode extension : cluster.path("extensions")) {
                if (text(extension, "name").equals("client.authentication.k8s.io/exec")) {
                    about.set("config", extension.get("extension"));
                }
            }
        }
        return Json.write(request);
    }

    private static String name(JsonNode plugin) {
        return "the credential plugin " + Json.message(text(plugin, "command"));
    }
}

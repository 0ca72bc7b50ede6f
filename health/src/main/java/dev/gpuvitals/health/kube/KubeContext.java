package dev.gpuvitals.health.kube;

import static dev.gpuvitals.health.kube.Json.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.kube.internal.Credentials;
import dev.gpuvitals.health.kube.internal.Credentials.BearerToken;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A kubeconfig's cluster and user, and which of their settings make the credentials. */
record KubeContext(JsonNode cluster, JsonNode user, String namespace) {
    private static final Logger LOG = LoggerFactory.getLogger(KubeContext.class);

    /** Every call to the server waits while a plugin runs. */
    private static final Duration PLUGIN_LIMIT = Duration.ofMinutes(1);

    static KubeContext of(JsonNode context, Entries entries) throws IOException {
        JsonNode cluster = entries.find("cluster", text(context, "cluster"))
                .filter(found -> found.hasNonNull("server"))
                .orElseThrow(() -> new IOException("the current context has no cluster with a server"));
        String name = text(context, "user");
        JsonNode user = name.isEmpty()
                ? Json.object()
                : entries.find("user", name)
                        .orElseThrow(() -> new IOException("the current context names a user that is not listed"));
        return new KubeContext(cluster, user, text(context, "namespace"));
    }

    /** Reads the files that it names, and runs its plugin. */
    Credentials logIn(Caller caller) throws IOException {
        URI server = server();
        Optional<URI> proxy = proxy(server);
        if (!text(cluster, "tls-server-name").isEmpty()) {
            LOG.warn("The kubeconfig's tls-server-name is not used: the certificate must name {}", server.getHost());
        }
        String authority = KubeTls.pem(cluster, "certificate-authority");
        Proof proof = proof(caller, authority);
        String file = text(user, "tokenFile");
        return new Credentials(
                server.toString().replaceAll("/+$", ""),
                Optional.of(namespace).filter(name -> !name.isBlank()),
                proxy,
                KubeTls.context(
                        authority, Json.flag(cluster, "insecure-skip-tls-verify"), proof.certificate(), proof.key()),
                basic(),
                file.isEmpty() ? proof.token() : new TokenFile(KubeTls.readable(file)),
                proof.expiry());
    }

    private Optional<String> basic() {
        String name = text(user, "username");
        String password = text(user, "password");
        return name.isEmpty() || password.isEmpty()
                ? Optional.empty()
                : Optional.of(Credentials.basicHeader(name + ":" + password));
    }

    private Proof proof(Caller caller, String authority) throws IOException {
        String token = text(user, "token").strip();
        Proof written = new Proof(
                () -> token, KubeTls.pem(user, "client-certificate"), KubeTls.pem(user, "client-key"), Instant.MAX);
        if (user.path("exec").isObject()) {
            try {
                return CredentialPlugin.run(user.path("exec"), cluster, authority, caller, written, PLUGIN_LIMIT);
            } catch (IOException failure) {
                if (caller == Caller.PERSON || failure instanceof InterruptedIOException) {
                    throw failure;
                } else if (token.isEmpty() && written.certificate().isEmpty()) {
                    // What a plugin needs may come up later than the agent, which has a node to watch meanwhile.
                    return new Proof(
                            () -> {
                                throw new IOException(failure.getMessage());
                            },
                            "",
                            "",
                            Instant.MIN);
                }
                LOG.warn("Using the kubeconfig's own token or certificate, because {}", failure.getMessage());
                return written;
            }
        }
        return written.with(providersToken(caller, token, authority));
    }

    private BearerToken providersToken(Caller caller, String own, String authority) {
        JsonNode settings = user.at("/auth-provider/config");
        String id = text(settings, "id-token");
        String access = text(settings, "access-token");
        if (caller == Caller.PERSON && !id.isEmpty()) {
            // Renewing it could use up the refresh token that kubectl has saved.
            return () -> id;
        } else if (!own.isEmpty()) {
            return () -> own;
        } else if (caller == Caller.SERVICE
                && text(user.path("auth-provider"), "name").equalsIgnoreCase("oidc")
                && !text(settings, "refresh-token").isEmpty()) {
            return new OidcToken(settings, authority);
        }
        return () -> access.isEmpty() ? id : access;
    }

    private URI server() throws IOException {
        String problem = "the server is not an address like https://host:6443";
        URI address = address(text(cluster, "server"), problem);
        if (address.getUserInfo() != null || address.getRawQuery() != null || address.getRawFragment() != null) {
            throw new IOException(problem);
        }
        return address;
    }

    /** Only a proxy-url with the server's own scheme is used, and the proxy itself is reached without TLS. */
    private Optional<URI> proxy(URI server) throws IOException {
        String url = text(cluster, "proxy-url");
        if (url.startsWith("socks5:")) {
            throw new IOException("its proxy-url is a SOCKS proxy, which cannot be used");
        } else if (!url.startsWith(server.getScheme() + "://")) {
            if (!url.isEmpty()) {
                LOG.warn("The kubeconfig's proxy-url is not used, because its scheme is not the server's");
            }
            return Optional.empty();
        }
        String problem = "its proxy-url is not an address with a port";
        URI proxy = address(url, problem);
        if (proxy.getPort() < 0) {
            throw new IOException(problem);
        }
        return Optional.of(proxy);
    }

    private static URI address(String url, String problem) throws IOException {
        try {
            URI address = new URI(url);
            if (address.getHost() == null
                    || address.getPort() > 65_535
                    || !("https".equals(address.getScheme()) || "http".equals(address.getScheme()))) {
                throw new IOException(problem);
            }
            return address;
        } catch (URISyntaxException quotesAPassword) {
            throw new IOException(problem);
        }
    }

    /** Who logs in. */
    enum Caller {
        /** Someone at a terminal, whose command ends if the login fails. */
        PERSON,
        /** A program that runs unattended, and tries again. */
        SERVICE
    }

    /** Looks up a cluster, a user or a context. */
    interface Entries {
        Optional<JsonNode> find(String kind, String name);
    }

    /** What shows who the user is. The certificate and the key are PEM, or empty. */
    record Proof(BearerToken token, String certificate, String key, Instant expiry) {
        Proof with(BearerToken other) {
            return new Proof(other, certificate, key, expiry);
        }
    }
}

package dev.gpuvitals.health.kube.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * Where the API server is, and all that a client needs to log in to it.
 *
 * @param server with no slash at its end
 * @param proxy an HTTP proxy, with a port. Without one, Java's {@code https.proxyHost} counts
 * @param tls holds the authorities and any client certificate
 * @param basic a whole Authorization header, which takes the token's place
 * @param expiry when to load them again
 */
public record Credentials(
        String server,
        Optional<String> namespace,
        Optional<URI> proxy,
        SSLContext tls,
        Optional<String> basic,
        BearerToken token,
        Instant expiry) {

    /** The header for {@code user:password}. */
    public static String basicHeader(String login) {
        return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    }

    /** The Authorization header of the next request. */
    public Optional<String> authorization() throws IOException {
        if (basic.isPresent()) {
            return basic;
        }
        return Optional.of(token.get()).filter(text -> !text.isEmpty()).map("Bearer "::concat);
    }

    public boolean expired() {
        return Instant.now().isAfter(expiry);
    }

    /** Leaves the secrets out. */
    @Override
    public String toString() {
        return server;
    }

    /** It is asked for each request, by any thread. */
    public interface BearerToken {
        /** Empty if there is none. */
        String get() throws IOException;
    }
}

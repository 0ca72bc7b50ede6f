package dev.gpuvitals.health.kube;

import static dev.gpuvitals.health.kube.ApiServer.escape;
import static dev.gpuvitals.health.kube.Json.text;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.kube.internal.Credentials;
import dev.gpuvitals.health.kube.internal.Unreachable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/** The ID token of kubectl's old {@code oidc} provider, renewed when it runs out. The kubeconfig is never written. */
final class OidcToken implements Credentials.BearerToken {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MARGIN_SECONDS = 10;

    private final JsonNode settings;
    private final String clustersAuthority;
    private String idToken;
    private String refreshToken;
    private long nextTry = System.nanoTime();
    private Optional<String> problem = Optional.empty();

    OidcToken(JsonNode settings, String clustersAuthority) {
        this.settings = settings;
        this.clustersAuthority = clustersAuthority;
        idToken = text(settings, "id-token");
        refreshToken = text(settings, "refresh-token");
    }

    @Override
    public synchronized String get() throws IOException {
        long left = expiry(idToken) - Instant.now().getEpochSecond();
        if (left <= MARGIN_SECONDS && System.nanoTime() - nextTry >= 0) {
            try {
                renew();
                problem = Optional.empty();
            } catch (JacksonException | IllegalArgumentException mayQuoteASecret) {
                problem = Optional.of("its issuer's address or answer cannot be used");
            } catch (IOException e) {
                problem = Optional.of(Unreachable.of(e, TIMEOUT).why());
            }
            nextTry = System.nanoTime() + TIMEOUT.toNanos() / 2;
        }
        if (left <= 0 && problem.isPresent()) {
            throw new IOException("the oidc token has expired and cannot be renewed: " + problem.get());
        }
        return idToken;
    }

    private void renew() throws IOException {
        String own = KubeTls.pem(settings, "idp-certificate-authority");
        String client = text(settings, "client-id");
        String secret = text(settings, "client-secret");
        try (HttpCaller issuer = new HttpCaller(
                KubeTls.context(own.isEmpty() ? clustersAuthority : own, false, "", ""), Optional.empty())) {
            URI about = URI.create(
                    text(settings, "idp-issuer-url").replaceAll("/+$", "") + "/.well-known/openid-configuration");
            JsonNode endpoints = ask(issuer, new HttpCaller.Call("GET", about, Map.of(), ""));
            JsonNode tokens = ask(
                    issuer,
                    new HttpCaller.Call(
                            "POST",
                            URI.create(text(endpoints, "token_endpoint")),
                            Map.of(
                                    "Authorization",
                                    Credentials.basicHeader(client + ":" + secret),
                                    "Content-Type",
                                    "application/x-www-form-urlencoded"),
                            "grant_type=refresh_token&refresh_token=" + escape(refreshToken) + "&client_id="
                                    + escape(client) + "&client_secret=" + escape(secret)));
            refreshToken = tokens.path("refresh_token").asText(refreshToken);
            if (text(tokens, "id_token").isEmpty()) {
                throw new IOException("its issuer gave no id_token");
            }
            idToken = text(tokens, "id_token");
        }
    }

    private static JsonNode ask(HttpCaller issuer, HttpCaller.Call call) throws IOException {
        try (ResponseBody answer = issuer.send(call, TIMEOUT, TIMEOUT)) {
            if (!answer.isSuccessful()) {
                throw new IOException("its issuer answered " + answer.status());
            }
            return Json.next(Json.wholeParser(answer));
        }
    }

    /** In seconds since 1970; zero if the token does not say. */
    private static long expiry(String jwt) {
        String[] parts = jwt.split("\\.", -1);
        try {
            byte[] claims = Base64.getUrlDecoder().decode(parts.length == 3 ? parts[1] : "");
            return Json.next(Json.wholeParser(new ByteArrayInputStream(claims)))
                    .path("exp")
                    .asLong();
        } catch (IOException | IllegalArgumentException notAJwt) {
            return 0;
        }
    }
}

package dev.gpuvitals.exporter.http;

import dev.gpuvitals.exporter.input.TextFile;
import dev.gpuvitals.exporter.input.YamlNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A web config in the format of Prometheus's exporter-toolkit, ready for use.
 *
 * @param headers added to every reply
 */
record WebConfig(
        Optional<Tls> tls, BasicAuth users, Map<String, String> headers, RateLimit rateLimit, List<String> warnings) {

    static final WebConfig OPEN = new WebConfig(Optional.empty(), BasicAuth.OPEN, Map.of(), RateLimit.NONE, List.of());

    /** The headers that may be set, each with its permitted values; an empty list permits any. */
    private static final Map<String, List<String>> HEADERS = Map.of(
            "Strict-Transport-Security", List.of(),
            "X-Content-Type-Options", List.of("nosniff"),
            "X-Frame-Options", List.of("deny", "sameorigin"),
            "X-XSS-Protection", List.of(),
            "Content-Security-Policy", List.of());

    /**
     * Reads the file, or throws a {@code UsageException}.
     *
     * @param inUse lends its certificate while a rotation has replaced only one of the certificate and the key
     */
    static WebConfig read(Path file, Optional<Tls> inUse) {
        YamlNode root = YamlNode.parse(file.toString(), TextFile.read(file))
                .allowing("tls_server_config", "http_server_config", "basic_auth_users", "rate_limit");
        YamlNode http = root.get("http_server_config").allowing("http2", "headers");
        List<String> warnings = new ArrayList<>();
        if (http.get("http2").flag().orElse(false)) {
            warnings.add(http.get("http2").where() + ": http2 has no effect; clients are served over HTTP/1.1");
        }
        YamlNode tlsNode = root.get("tls_server_config");
        Optional<Tls> tls = tlsNode.members().isEmpty()
                ? Optional.empty()
                : Optional.of(Tls.read(tlsNode, file, inUse, warnings::add));
        BasicAuth users = BasicAuth.read(root.get("basic_auth_users"));
        if (tls.isEmpty() && users.isOpen()) {
            warnings.add(file + ": sets neither TLS nor users, so anyone may read the metrics");
        }
        return new WebConfig(
                tls, users, headers(http.get("headers")), RateLimit.read(root.get("rate_limit")), warnings);
    }

    /** What a handshake demands of a client; empty without TLS. */
    Optional<ClientAuth> clientAuth() {
        return tls.map(Tls::clientAuth);
    }

    Optional<String> protectionLostSince(WebConfig old) {
        if (users.isOpen() && !old.users.isOpen()) {
            return Optional.of("basic_auth_users");
        }
        if (old.tls.isEmpty()) {
            return Optional.empty();
        }
        return tls.isEmpty()
                ? Optional.of("tls_server_config")
                : tls.get().clientAuth().protectionLostSince(old.tls.get().clientAuth());
    }

    private static Map<String, String> headers(YamlNode node) {
        Map<String, String> headers = new LinkedHashMap<>();
        node.allowing(HEADERS.keySet()).members().forEach((name, member) -> {
            String value = member.requiredText();
            List<String> permitted = HEADERS.getOrDefault(name, List.of());
            if (!permitted.isEmpty() && permitted.stream().noneMatch(value::equalsIgnoreCase)) {
                throw member.error("must be " + String.join(" or ", permitted));
            }
            if (!value.chars().allMatch(c -> c >= ' ' && c <= '~')) {
                throw member.error("must be one line of ASCII");
            }
            headers.put(name, value);
        });
        return headers;
    }
}

package dev.gpuvitals.exporter.http;

import dev.gpuvitals.exporter.input.YamlNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;

/** Turns Go's names for TLS versions, cipher suites and curves into Java's. */
final class TlsParameters {
    private static final List<String> VERSIONS = List.of("TLS10", "TLS11", "TLS12", "TLS13");
    private static final List<String> PROTOCOLS = List.of("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3");
    private static final int TLS12 = 2;
    private static final int TLS13 = 3;
    private static final Map<String, String> CURVES =
            Map.of("CurveP256", "secp256r1", "CurveP384", "secp384r1", "CurveP521", "secp521r1", "X25519", "x25519");

    private TlsParameters() {}

    static SSLParameters read(YamlNode tls, SSLContext context, ClientAuth clientAuth, Consumer<String> warn) {
        int min = version(tls.get("min_version"), TLS12);
        int max = version(tls.get("max_version"), TLS13);
        if (max < Math.max(min, TLS12)) {
            throw tls.get("max_version").error("must be at least TLS12, and at least min_version");
        }
        if (min < TLS12) {
            warn.accept(tls.get("min_version").where() + ": versions before TLS12 are not offered");
        }
        SSLParameters parameters = new SSLParameters(
                suites(tls.get("cipher_suites"), context, max == TLS13).toArray(String[]::new),
                PROTOCOLS.subList(Math.max(min, TLS12), max + 1).toArray(String[]::new));
        parameters.setUseCipherSuitesOrder(
                tls.get("prefer_server_cipher_suites").flag().orElse(true));
        if (clientAuth.requiresCertificate()) {
            parameters.setNeedClientAuth(true);
        } else {
            parameters.setWantClientAuth(clientAuth.mode() != ClientAuth.Mode.NONE);
        }
        setCurves(tls.get("curve_preferences"), parameters, warn);
        return parameters;
    }

    private static int version(YamlNode node, int fallback) {
        int version = node.text().map(VERSIONS::indexOf).orElse(fallback);
        if (version < 0) {
            throw node.error("must be TLS12 or TLS13");
        }
        return version;
    }

    /** As in Go, the list governs TLS 1.2 alone, and the default has only suites with forward secrecy. */
    private static List<String> suites(YamlNode node, SSLContext context, boolean tls13) {
        List<String> supported = List.of(context.getDefaultSSLParameters().getCipherSuites());
        List<String> suites = new ArrayList<>();
        for (YamlNode item : node.items()) {
            if (!supported.contains(item.requiredText())) {
                throw item.error("is not a cipher suite that this JVM offers");
            }
            suites.add(item.requiredText());
        }
        if (suites.isEmpty()) {
            supported.stream().filter(name -> name.startsWith("TLS_ECDHE_")).forEach(suites::add);
        }
        if (tls13) {
            supported.stream()
                    .filter(name -> name.startsWith("TLS_AES_") || name.startsWith("TLS_CHACHA20_"))
                    .forEach(suites::add);
        }
        return suites.stream().distinct().toList();
    }

    private static void setCurves(YamlNode node, SSLParameters parameters, Consumer<String> warn) {
        List<String> groups = new ArrayList<>();
        for (YamlNode item : node.items()) {
            String group = CURVES.get(item.requiredText());
            if (group == null) {
                throw item.error("must be CurveP256, CurveP384, CurveP521 or X25519");
            }
            groups.add(group);
        }
        if (groups.isEmpty()) {
            return;
        }
        try {
            Object names = groups.stream().distinct().toArray(String[]::new);
            SSLParameters.class.getMethod("setNamedGroups", String[].class).invoke(parameters, names);
        } catch (ReflectiveOperationException beforeJava20) {
            warn.accept(node.where() + ": curve_preferences needs Java 20; on this JVM set GPU_VITALS_JAVA_OPTIONS="
                    + "-Djdk.tls.namedGroups=" + String.join(",", groups));
        }
    }
}

package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.otlp.GrpcSenders;
import dev.gpuvitals.exporter.otlp.OtlpExport;
import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import io.opentelemetry.sdk.common.export.GrpcSenderProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The export to a collector that has a private authority and demands a client certificate. */
class OtlpTlsTest {
    private static final Family POWER = new Family("POWER", Family.Type.GAUGE, "");
    private static final String OTLP = "OTEL_EXPORTER_OTLP_";

    @TempDir
    static Path folder;

    private final AtomicInteger exports = new AtomicInteger();

    @BeforeAll
    static void issue() {
        String request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256";
        openssl(request + " -subj /CN=ca -keyout ca.key -out ca.crt");
        Map.of("collector", "IP:127.0.0.1", "other", "DNS:other.invalid", "agent", "DNS:agent.invalid")
                .forEach((name, address) -> {
                    openssl(request + " -subj /CN=" + name + " -keyout " + name + ".key -out " + name + ".crt"
                            + " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName="
                            + address);
                    openssl("pkcs12 -export -iter 1 -passout pass:x -in N.crt -inkey N.key -out N.p12"
                            .replace("N.", name + "."));
                });
    }

    @ParameterizedTest
    @CsvSource({
        "http/protobuf, collector, CERTIFICATE CLIENT_CERTIFICATE CLIENT_KEY, true",
        "http/protobuf, other, CERTIFICATE CLIENT_CERTIFICATE CLIENT_KEY, false",
        "http/protobuf, collector, CLIENT_CERTIFICATE CLIENT_KEY, false",
        "http/protobuf, collector, CERTIFICATE, false",
        "grpc, collector, CERTIFICATE CLIENT_CERTIFICATE CLIENT_KEY, true",
        "grpc, other, CERTIFICATE CLIENT_CERTIFICATE CLIENT_KEY, false",
        "grpc, collector, CLIENT_CERTIFICATE CLIENT_KEY, false",
        "grpc, collector, CERTIFICATE, false",
    })
    void sendsOnlyWhenEachSideKnowsTheOther(String protocol, String server, String variables, boolean arrives)
            throws IOException, GeneralSecurityException {
        try (OtlpReceiver receiver = new OtlpReceiver(protocol, Optional.of(contextOf(server)))) {
            Map<String, String> env = files("agent.key");
            env.keySet().removeIf(name -> !List.of(variables.split(" ")).contains(name.substring(OTLP.length())));
            env.put(OTLP + "ENDPOINT", receiver.url());
            env.put(OTLP + "PROTOCOL", protocol);
            OtlpExport export = start(env);
            try (export) {
                // An export begins only when the last has ended.
                await().atMost(ChildProcess.PATIENCE)
                        .until(() -> arrives ? !receiver.requests().isEmpty() : exports.get() >= 2);
            }

            assertThat(receiver.metrics().containsKey(POWER.name())).isEqualTo(arrives);
        }
    }

    @ParameterizedTest
    @CsvSource({"http", "https"})
    void aFrozenGrpcCollectorHoldsUpNoLaterExport(String scheme) throws IOException {
        try (ServerSocket frozen = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Map<String, String> env = files("agent.key");
            env.put(OTLP + "ENDPOINT", scheme + "://127.0.0.1:" + frozen.getLocalPort());
            env.put(OTLP + "PROTOCOL", "grpc");
            env.put(OTLP + "TIMEOUT", "50");
            OtlpExport export = start(env);
            try (export) {
                await().atMost(ChildProcess.PATIENCE).until(() -> exports.get() >= 3);
            }
        }
    }

    /** The SDK's own sender on grpc-java would ignore the certificates, if a dependency ever brought it in. */
    @Test
    void theSdkHasNoOtherSenderToChoose() {
        assertThat(ServiceLoader.load(GrpcSenderProvider.class)).singleElement().isInstanceOf(GrpcSenders.class);
    }

    @Test
    void aDamagedKeyIsOneLine() throws IOException {
        Files.writeString(folder.resolve("cut.key"), "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n");
        Map<String, String> env = files("cut.key");
        env.put(OTLP + "ENDPOINT", "https://127.0.0.1:" + TestServers.freePort());

        assertThatThrownBy(() -> start(env))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("X509KeyManager")
                .hasMessageNotContaining("\n");
    }

    private OtlpExport start(Map<String, String> env) {
        env.put("OTEL_METRIC_EXPORT_INTERVAL", "50");
        env.put("OTEL_JAVA_EXPORTER_OTLP_RETRY_DISABLED", "true");
        return OtlpExport.start(
                        env, "node-1", sink -> sink.whole(POWER, Labels.NONE, Labels.NONE, exports.incrementAndGet()))
                .orElseThrow();
    }

    private static Map<String, String> files(String key) {
        return new HashMap<>(Map.of(
                OTLP + "CERTIFICATE", folder.resolve("ca.crt").toString(),
                OTLP + "CLIENT_CERTIFICATE", folder.resolve("agent.crt").toString(),
                OTLP + "CLIENT_KEY", folder.resolve(key).toString()));
    }

    private static SSLContext contextOf(String name) throws IOException, GeneralSecurityException {
        char[] password = {'x'};
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(KeyStore.getInstance(folder.resolve(name + ".p12").toFile(), password), password);
        KeyStore roots = KeyStore.getInstance("JKS");
        roots.load(null, null);
        try (InputStream authority = Files.newInputStream(folder.resolve("ca.crt"))) {
            roots.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(authority));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(roots);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static void openssl(String arguments) {
        ChildProcess.run(ChildProcess.command(TestServers.require("openssl"), List.of(arguments.split(" ")))
                        .directory(folder.toFile()))
                .orFail();
    }
}

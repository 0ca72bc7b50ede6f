package dev.gpuvitals.fleet.kubernetes.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpServer;
import dev.gpuvitals.health.kube.KubeAccess;
import dev.gpuvitals.health.testing.KubeCluster;
import dev.gpuvitals.health.thread.internal.Runner;
import io.fabric8.kubernetes.api.model.Node;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's code reads the credentials, and fabric8 must use each part of them. */
class ClusterClientTest {
    private static final String NODE = "/api/v1/nodes/none";

    @TempDir
    Path folder;

    @Test
    void aClientCertificateNamesTheUser() throws IOException {
        KubeCluster cluster = KubeCluster.shared();
        String both = "{client-certificate: '%1$s', client-key: '%1$s'}".formatted(cluster.clientAuthority());

        try (ClusterClient client = client(cluster.kubeconfig(cluster.port(), both))) {
            assertThatIOException()
                    .isThrownBy(() -> client.get(NODE, Node.class))
                    .withMessageContaining("User \"gpu-vitals-clients\"");
        }
    }

    @Test
    void aPluginThatFailedAtTheStartIsRunAgain() throws IOException {
        KubeCluster cluster = KubeCluster.shared();
        Path printed = folder.resolve("credential");

        try (ClusterClient client =
                client(cluster.kubeconfig(cluster.port(), "exec: {command: cat, args: ['" + printed + "']}"))) {
            Files.writeString(printed, "{\"status\": {\"token\": \"" + cluster.adminToken() + "\"}}");

            assertThatIOException()
                    .isThrownBy(() -> client.find(NODE, Node.class))
                    .withMessageEndingWith("the credential plugin cat failed");
            assertThat(client.find(NODE, Node.class)).isEmpty();
        }
    }

    @Test
    void aPasswordGoesThroughTheProxy() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", exchange -> {
            exchange.sendResponseHeaders(403, 0);
            exchange.getResponseBody()
                    .write("{\"message\": \"%s\"}"
                            .formatted(exchange.getRequestHeaders().get("Authorization"))
                            .getBytes(UTF_8));
            exchange.close();
        });
        proxy.start();
        Path kubeconfig = Files.writeString(
                folder.resolve("config"), """
                current-context: here
                contexts: [{name: here, context: {cluster: c, user: u, namespace: gpu}}]
                clusters: [{name: c, cluster: {server: "http://127.0.0.1:1", proxy-url: "http://127.0.0.1:%d"}}]
                users: [{name: u, user: {username: ana, password: pw}}]
                """.formatted(proxy.getAddress().getPort()));

        try (ClusterClient client = client(kubeconfig)) {
            assertThat(client.accountNamespace()).contains("gpu");
            assertThatIOException()
                    .isThrownBy(() -> client.get(NODE, Node.class))
                    .withMessageEndingWith("[Basic YW5hOnB3]");
        } finally {
            proxy.stop(0);
        }
    }

    private static ClusterClient client(Path kubeconfig) throws IOException {
        return new ClusterClient(
                KubeAccess.login(Optional.of(kubeconfig), Map.of()).orElseThrow(), Duration.ofMinutes(1), new Runner());
    }
}

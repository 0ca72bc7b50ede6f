package dev.gpuvitals.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real Alertmanager on loopback, and the webhook that it notifies. */
final class Alertmanager implements AutoCloseable {
    private static final String CONFIG = """
            route: {receiver: pager, group_by: [node], group_wait: 1s, group_interval: 1s}
            receivers:
            - {name: pager, webhook_configs: [{url: "http://127.0.0.1:%d/"}]}
            """;

    private final Path program = TestServers.require("prometheus-alertmanager");
    private final int port = TestServers.freePort();
    private final List<JsonNode> notified = new CopyOnWriteArrayList<>();
    private final HttpServer webhook;
    private final ChildProcess process;

    Alertmanager(Path folder) throws IOException {
        ObjectMapper json = new ObjectMapper();
        webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        webhook.createContext("/", exchange -> {
            try (exchange) {
                json.readTree(exchange.getRequestBody()).path("alerts").forEach(notified::add);
                exchange.sendResponseHeaders(200, -1);
            }
        });
        webhook.start();
        String config = CONFIG.formatted(webhook.getAddress().getPort());
        process = ChildProcess.start(
                program,
                "--config.file=" + Files.writeString(folder.resolve("alertmanager.yml"), config),
                "--storage.path=" + folder.resolve("alertmanager"),
                "--cluster.listen-address=",
                "--web.listen-address=127.0.0.1:" + port);
        process.awaitUntil("Alertmanager", () -> Web.get(port, "/-/ready").statusCode() == 200);
    }

    int port() {
        return port;
    }

    /** Each alert of each notification so far. */
    List<JsonNode> notified() {
        return List.copyOf(notified);
    }

    @Override
    public void close() {
        process.close();
        webhook.stop(0);
    }
}

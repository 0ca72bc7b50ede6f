package dev.gpuvitals.exporter.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StreamedReplyTest {
    private final byte[] body = new byte[3 << 20];
    private final AtomicInteger done = new AtomicInteger();
    private final WebServer server = WebServer.start(
            WebSettings.on(new ListenAddress("127.0.0.1", 0)),
            Map.of(
                    "/whole", streaming(out -> out.write(body)),
                    "/endless", streaming(this::writeForever),
                    "/broken",
                            streaming(out -> {
                                out.write(body);
                                throw new IOException("a drill");
                            })));

    StreamedReplyTest() {
        new Random(1).nextBytes(body);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void theBodyArrivesWholeWithOrWithoutGzip() throws IOException {
        try (InputStream plain = open("/whole", "identity").getInputStream()) {
            assertThat(plain).hasBinaryContent(body);
        }
        try (InputStream packed = open("/whole", "gzip").getInputStream()) {
            assertThat(new GZIPInputStream(packed)).hasBinaryContent(body);
        }
        awaitDone(2);
    }

    @Test
    void headGetsNoBodyAndKeepsTheConnection() throws IOException {
        try (Wire wire = Wire.to(server.port())) {
            assertThat(wire.request("HEAD /whole").read(false).status()).isEqualTo(200);
            assertThat(wire.ask("GET /absent").status()).isEqualTo(404);
        }
        awaitDone(1);
    }

    @Test
    void aReplyThatBreaksOffDoesNotLookWhole() {
        assertThatThrownBy(() -> open("/broken", "identity").getInputStream().readAllBytes())
                .isInstanceOf(IOException.class);
        awaitDone(1);
    }

    @Test
    void aClientThatLeavesFreesTheWayForTheNext() throws IOException {
        try (Wire wire = Wire.to(server.port())) {
            assertThat(wire.request("GET /endless").read(false).status()).isEqualTo(200);
        }
        awaitDone(1);

        try (InputStream next = open("/whole", "identity").getInputStream()) {
            assertThat(next).hasBinaryContent(body);
        }
    }

    private Route streaming(Reply.Content content) {
        return Route.blocking(request -> Reply.streamed("text/csv", content, done::incrementAndGet));
    }

    private void writeForever(OutputStream out) throws IOException {
        while (true) {
            out.write(body);
        }
    }

    private HttpURLConnection open(String path, String encoding) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(server.url() + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestProperty("Accept-Encoding", encoding);
        return connection;
    }

    private void awaitDone(int replies) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(done).hasValue(replies));
    }
}

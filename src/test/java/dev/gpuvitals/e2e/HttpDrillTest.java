package dev.gpuvitals.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Too many clients, clients that never finish, and requests past the limits. */
class HttpDrillTest {
    private static final String SCRAPE = "GET /metrics HTTP/1.1\r\nHost: node\r\n";

    private final List<Socket> clients = new ArrayList<>();

    @TempDir
    Path folder;

    @Test
    void noCrowdOfClientsKeepsAScrapeOrAFaultOut() throws IOException {
        try (DrillNode node = new DrillNode(folder).withLibraries();
                Agent agent = node.start("--source=dcgm");
                Sentry sentry = new Sentry(agent)) {
            new WorkerView(agent).awaitReadings(8);
            sentry.awaitRecovery();
            long descriptors = Footprint.descriptorsOf(agent.process().handle());

            for (int round = 0; round < Drills.times(1, 10); round++) {
                scrapeAllAtOnce(agent);
                refusesOversizedRequests(agent);
                List<String> nuisances = List.of(
                        (SCRAPE + "\r\n").repeat(100),
                        "GET /api/v1/status HTTP/1.1\r\nHost: node\r\n\r\n".repeat(100),
                        SCRAPE + "X-Unfinished: " + "x".repeat(16_000));
                for (String request : nuisances) {
                    connect(agent, 900, request);
                    sentry.expect(node.logFault());
                    hangUp();
                }
            }

            sentry.awaitRecovery();
            agent.eventually(
                    () -> assertThat(Footprint.descriptorsOf(agent.process().handle()))
                            .isLessThan(descriptors + 10));
            assertThat(agent.log().lines()).hasSizeLessThan(Drills.times(30, 100));
            Drills.report("http", Footprint.of(agent.process().handle()));
        } finally {
            hangUp();
        }
    }

    private void scrapeAllAtOnce(Agent agent) throws IOException {
        connect(agent, 500, SCRAPE + "Connection: close\r\n\r\n");
        for (Socket client : clients) {
            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 200")
                    .contains(WorkerView.READING, "gpuvitals_samples_total");
        }
        hangUp();
    }

    private void refusesOversizedRequests(Agent agent) throws IOException {
        for (String request : List.of(
                "GET /" + "x".repeat(40_000) + " HTTP/1.1\r\n\r\n",
                SCRAPE + "X-Large: " + "x".repeat(40_000) + "\r\n\r\n",
                SCRAPE + "X-Many: x\r\n".repeat(200) + "\r\n",
                "\0\1\2 not HTTP\r\n\r\n")) {
            connect(agent, 1, request);
            assertThat(statusLine(clients.get(0))).doesNotContain("200");
            hangUp();
        }
    }

    /** Empty if the server hung up with part of the request unread, which resets the connection. */
    private static String statusLine(Socket client) throws IOException {
        try {
            return new String(client.getInputStream().readNBytes(12), UTF_8);
        } catch (SocketException reset) {
            return "";
        }
    }

    /** A small window leaves the replies with the agent, and not in the kernel's buffers. */
    private void connect(Agent agent, int count, String request) throws IOException {
        for (int i = 0; i < count; i++) {
            Socket client = new Socket();
            clients.add(client);
            client.setReceiveBufferSize(8192);
            client.setSoTimeout((int) ChildProcess.PATIENCE.toMillis());
            client.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), agent.port()));
            try {
                client.getOutputStream().write(request.getBytes(UTF_8));
            } catch (SocketException refused) {
                // The agent may hang up on a request before all of it is sent.
            }
        }
    }

    private void hangUp() throws IOException {
        for (Socket client : clients) {
            client.close();
        }
        clients.clear();
    }
}

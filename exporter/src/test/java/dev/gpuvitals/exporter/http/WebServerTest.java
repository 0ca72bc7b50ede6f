package dev.gpuvitals.exporter.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.exporter.cli.UsageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebServerTest {
    private static final ListenAddress ANY_PORT = new ListenAddress("127.0.0.1", 0);
    private static final int PAGE_BYTES = 64 << 10;
    private static final int HUGE_BYTES = 12 << 20;

    private final ByteBuffer page = ByteBuffer.allocateDirect(PAGE_BYTES);
    private final AtomicInteger lent = new AtomicInteger();
    private final AtomicInteger returned = new AtomicInteger();
    private final AtomicLong ioThreadAllocation = new AtomicLong();
    private final CountDownLatch unblocked = new CountDownLatch(1);
    private final List<AutoCloseable> open = new ArrayList<>();

    private int start(WebSettings settings) {
        WebServer server = WebServer.start(
                settings,
                Map.of(
                        "/metrics",
                        Route.anyMethod(
                                request -> request.acceptsGzip() ? lend(page).gzipped() : lend(page)),
                        "/huge",
                        request -> lend(ByteBuffer.allocateDirect(HUGE_BYTES)),
                        "/heap",
                        Route.blocking(request -> lend(ByteBuffer.allocate(HUGE_BYTES))),
                        "/trust",
                        request -> Reply.text(200, "" + request.trusted()),
                        "/a/*",
                        request -> Reply.text(
                                200, request.remainder() + request.query("q").orElse("")),
                        "/a/b/*",
                        Route.blocking(
                                request -> Reply.text(200, request.remainder().repeat(2000))),
                        "/fail",
                        request -> Reply.text(200, request.query("absent").orElseThrow()),
                        "/wait",
                        Route.blocking(request -> waitForTheTest())));
        open.add(server);
        return server.port();
    }

    private int start() {
        return start(WebSettings.on(ANY_PORT));
    }

    private int startImpatient() {
        Duration moment = Duration.ofMillis(200);
        return start(new WebSettings(ANY_PORT, false, Optional.empty(), moment, moment, false));
    }

    private Reply lend(ByteBuffer buffer) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        ioThreadAllocation.set(threads.getCurrentThreadAllocatedBytes());
        lent.incrementAndGet();
        return Reply.shared("text/plain", buffer, returned::incrementAndGet);
    }

    private Reply waitForTheTest() {
        try {
            unblocked.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return lend(page);
    }

    private Wire connect(int port) throws IOException {
        Wire wire = Wire.to(port);
        open.add(wire);
        return wire;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    @Test
    void aRouteWaitsForItsWorkButNotPastItsPatience() throws IOException {
        CompletableFuture<String> work = new CompletableFuture<>();
        Route says = request -> Reply.text(200, work.getNow("not done"));
        WebServer server = WebServer.start(
                WebSettings.on(ANY_PORT),
                Map.of(
                        "/patient", Route.after(() -> work, Duration.ofHours(1), Route.blocking(says)),
                        "/hasty", Route.after(() -> work, Duration.ofMillis(50), says)));
        open.add(server);
        Wire patient = connect(server.port()).request("GET /patient");

        assertThat(Wire.get(server.port(), "/hasty").text()).isEqualTo("not done");
        work.complete("done");
        assertThat(patient.read(true).text()).isEqualTo("done");
    }

    @Test
    void routesByPathPrefixAndMethod() throws IOException {
        Wire wire = connect(start());

        assertThat(wire.ask("GET /a/x%20y/z?q=1&q=2").text()).isEqualTo("x y/z1");
        assertThat(wire.ask("GET /a/b/c").text()).startsWith("cc");
        assertThat(wire.ask("GET /metrics/").status()).isEqualTo(404);
        assertThat(wire.ask("HEAD /metrics").headers()).containsEntry("Content-Length", "" + PAGE_BYTES);
        assertThat(wire.ask("GET /fail").status()).isEqualTo(500);
        assertThat(wire.ask("POST /metrics", "Content-Length: 0").status()).isEqualTo(200);
        assertThat(wire.ask("DELETE /trust").status()).isEqualTo(405);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"gzip|true", "br, GZIP;q=0.5|true", "gzip;q=0|false", "identity|false", "x-gzip-no|false"})
    void readsAcceptEncoding(String offer, boolean gzip) throws IOException {
        Wire.Answer answer = Wire.get(start(), "/metrics", "Accept-Encoding: " + offer);

        assertThat(answer.headers().containsKey("Content-Encoding")).isEqualTo(gzip);
    }

    @Test
    void compressesWhatABlockingRouteGives() throws IOException {
        byte[] body =
                Wire.get(start(), "/a/b/z", "Accept-Encoding: gzip").body().toByteArray();

        assertThat(new GZIPInputStream(new ByteArrayInputStream(body))).hasContent("z".repeat(2000));
    }

    @ParameterizedTest
    @CsvSource({
        "Host: localhost:9400,true",
        "Host: 127.0.0.1,true",
        "Host: [::1]:9400,true",
        "Host: rebound.example:9400,false",
        "Host: 127.0.0.1.rebound.example,false",
        "X-Forwarded-For: 127.0.0.1,false",
        "Forwarded: for=192.0.2.1,false"
    })
    void trustsOnlyWhatIsReallyLocal(String header, String trusted) throws IOException {
        assertThat(Wire.get(start(), "/trust", header).text()).isEqualTo(trusted);
    }

    @Test
    void exposingEvidenceTrustsEveryone() throws IOException {
        Duration wait = Duration.ofSeconds(10);
        int port = start(new WebSettings(ANY_PORT, false, Optional.empty(), wait, wait, true));

        assertThat(Wire.get(port, "/trust", "Host: gpu-7.example").text()).isEqualTo("true");
    }

    @Test
    void aPortInUseIsTheUsersMistake() {
        ListenAddress taken = new ListenAddress("127.0.0.1", start());

        assertThatThrownBy(() -> start(WebSettings.on(taken)))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("cannot listen on " + taken);
    }

    @Test
    void aScrapeAllocatesUnder8Kb() throws IOException {
        Wire wire = connect(start());
        long before = 0;
        for (int i = 0; i <= 120; i++) {
            wire.ask("GET /metrics", "Accept-Encoding: gzip", "User-Agent: Prometheus/2.42.0");
            before = i == 20 ? ioThreadAllocation.get() : before;
        }

        assertThat((ioThreadAllocation.get() - before) / 100).isLessThan(8000);
    }

    @Test
    void fiveHundredScrapersAllGetThePage() throws IOException {
        int port = start();
        List<Wire> scrapers = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            scrapers.add(connect(port).request("GET /metrics"));
        }

        for (Wire scraper : scrapers) {
            assertThat(scraper.read(true).body().size()).isEqualTo(PAGE_BYTES);
        }
        await().untilAsserted(() -> assertThat(returned).hasValue(500));
        assertThat(page.remaining()).isEqualTo(PAGE_BYTES);
    }

    @Test
    void idleConnectionsCannotLockAScraperOut() throws IOException {
        int port = start();
        for (int i = 0; i < Clients.MAX_CONNECTIONS + 10; i++) {
            connect(port);
        }

        assertThat(Wire.get(port, "/metrics").status()).isEqualTo(200);
    }

    @Test
    void aStalledReaderLosesItsBufferAndASilentClientItsConnection() throws IOException {
        int port = startImpatient();
        connect(port).request("GET /huge");

        assertThat(connect(port).rest()).isEmpty();
        assertThat(connect(port).send("GET /met").rest()).doesNotContain("200");
        await().untilAsserted(() -> assertThat(returned).hasValue(1));
    }

    @Test
    void aKeptConnectionThatStallsAfterAQuietTimeLosesItsBuffer() throws Exception {
        Wire kept = connect(startImpatient());
        assertThat(kept.ask("GET /trust").status()).isEqualTo(200);
        Thread.sleep(1200); // The server has then found it idle, and looks only once a minute.

        kept.request("GET /huge");

        await().untilAsserted(() -> assertThat(returned).hasValue(1));
    }

    @Test
    void aReaderThatHangsUpReturnsItsBuffer() throws IOException {
        Wire wire = connect(start()).request("GET /huge");
        await().untilAsserted(() -> assertThat(lent).hasValue(1));
        assertThat(returned).hasValue(0);

        wire.close();

        await().untilAsserted(() -> assertThat(returned).hasValue(1));
    }

    @Test
    void stalledReadersCannotFillTheHeap() throws IOException {
        int port = start();
        assertThat(connect(port).request("GET /heap").read(false).status()).isEqualTo(200);

        assertThat(Wire.get(port, "/heap").status()).isEqualTo(503);
        assertThat(Wire.get(port, "/metrics").status()).isEqualTo(200);
    }

    @Test
    void blockedRoutesDoNotDelayAScrape() throws IOException {
        int port = start();
        List<Wire> waiting = List.of(connect(port), connect(port), connect(port));
        for (Wire wire : waiting) {
            wire.request("GET /wait");
        }

        assertThat(Wire.get(port, "/metrics").status()).isEqualTo(200);
        unblocked.countDown();
        for (Wire wire : waiting) {
            assertThat(wire.read(true).status()).isEqualTo(200);
        }
    }

    @Test
    void oversizedAndMalformedRequestsEndOnlyTheirOwnConnection() throws IOException {
        int port = start();

        assertThat(connect(port)
                        .request("GET /trust", "X: " + "x".repeat(40_000))
                        .rest())
                .startsWith("HTTP/1.1 400");
        assertThat(connect(port).send("\u0016\u0003\u0001 nonsense\r\n\r\n").rest())
                .doesNotContain(" 200 ");
        connect(port).request("POST /metrics", "Content-Length: 9999999999").rest();

        assertThat(Wire.get(port, "/metrics").status()).isEqualTo(200);
        await().untilAsserted(() -> assertThat(returned).hasValue(lent.get()));
    }
}

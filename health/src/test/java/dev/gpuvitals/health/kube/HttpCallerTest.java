package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Against a server that answers each request with the next of its given replies. */
class HttpCallerTest {
    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    private static final String UNFINISHED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n";
    private static final String HANG_UP = "hang up";
    private static final Duration LONG = ChildProcess.PATIENCE;
    private static final Duration SHORT = Duration.ofMillis(200);

    private final ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> replies = new ConcurrentLinkedQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final AtomicLong ticker = new AtomicLong();
    private final HttpCaller http = new HttpCaller(KubeTls.context("", true, "", ""), Optional.empty(), ticker::get);

    HttpCallerTest() throws IOException {
        var unused = threads.submit(this::accept);
    }

    @AfterEach
    void stop() throws IOException {
        http.close();
        server.close();
        threads.shutdownNow();
    }

    @Test
    void aConnectionIsUsedAgainOnlyAfterAWholeAnswerAndUntilTheEnd() throws IOException {
        replies.addAll(List.of(OK, UNFINISHED, OK + "stray", OK, OK));

        assertThat(text(call("GET"))).isEqualTo("ok");
        http.send(call("GET"), LONG, LONG).close();
        assertThat(connections).hasSize(1);
        for (int i = 0; i < 3; i++) {
            assertThat(text(call("GET"))).isEqualTo("ok");
        }
        assertThat(connections).hasSize(3);

        http.close();
        await().until(() -> connections.stream().allMatch(Socket::isClosed));
    }

    @Test
    void aWriteAvoidsAConnectionThatTheServerClosedWhileItLayIdle() throws IOException {
        replies.addAll(List.of(OK, OK));
        text(call("GET"));
        connections.get(0).shutdownOutput();

        assertThat(text(call("PATCH"))).isEqualTo("ok");
        assertThat(requests.get(1)).startsWith("PATCH /a?b=%20 HTTP/1.1\r\n").contains("Content-Length: 2\r\n");
    }

    @Test
    void aConnectionThatLayIdleForLongIsNotTrustedWithAWrite() throws IOException {
        replies.addAll(List.of(OK, OK, OK, OK));
        for (int i = 0; i < 3; i++) {
            ticker.addAndGet(Duration.ofMinutes(1).toNanos());
            text(call("GET"));
        }
        assertThat(connections).hasSize(1);
        ticker.addAndGet(Duration.ofMinutes(2).toNanos());

        assertThat(text(call("PATCH"))).isEqualTo("ok");
        assertThat(connections).hasSize(2);
        await().until(connections.get(0)::isClosed);
    }

    @Test
    void onlyAReadIsRepeatedWhenAKeptConnectionBreaks() throws IOException {
        replies.addAll(List.of(OK, HANG_UP, OK, HANG_UP, OK));
        text(call("GET"));

        assertThat(text(call("GET"))).isEqualTo("ok");
        assertThatIOException().isThrownBy(() -> text(call("PATCH")));
        assertThat(requests).hasSize(4);
    }

    @Test
    void theHeadAndTheBodyEachHaveADeadline() throws IOException {
        replies.addAll(List.of(UNFINISHED, "HTTP/1.1 200"));

        try (ResponseBody body = http.send(call("GET"), LONG, SHORT)) {
            assertThatIOException().isThrownBy(body::readAllBytes).withMessageContaining("did not finish");
        }
        assertThatThrownBy(() -> http.send(call("GET"), SHORT, LONG)).isInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void anInterruptEndsAWatch() throws IOException {
        replies.add(UNFINISHED);
        try (ResponseBody body = http.send(call("GET"), LONG, LONG)) {
            assertThat(body.read()).isEqualTo('a');
            Thread.currentThread().interrupt();

            assertThatThrownBy(body::read).isInstanceOf(InterruptedIOException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void theLoginFollowsNoRedirectToAnotherHostAndALoopEnds() throws IOException {
        String moved = "HTTP/1.1 307 Moved\r\nContent-Length: 0\r\nLocation: %s\r\n\r\n";
        replies.addAll(List.of(moved.formatted("http://localhost:" + server.getLocalPort() + "/c"), OK));
        replies.addAll(Collections.nCopies(6, moved.formatted("/again")));

        assertThat(text(call("PATCH"))).isEqualTo("ok");
        assertThat(requests.get(1)).startsWith("PATCH /c ").doesNotContain("hunter2");
        try (ResponseBody last = http.send(call("GET"), LONG, LONG)) {
            assertThat(last.status()).isEqualTo(307);
        }
    }

    @Test
    void javasProxySettingCounts() throws IOException {
        replies.add(OK);
        Map<String, String> settings = Map.of(
                "http.proxyHost", "127.0.0.1", "http.proxyPort", "" + server.getLocalPort(), "http.nonProxyHosts", "");
        settings.forEach(System::setProperty);
        try {
            assertThat(text(new HttpCaller.Call("GET", URI.create("http://127.0.0.1:1/a"), Map.of(), "")))
                    .isEqualTo("ok");
        } finally {
            settings.keySet().forEach(System::clearProperty);
        }
        assertThat(requests.get(0)).startsWith("GET http://127.0.0.1:1/a HTTP/1.1\r\n");
    }

    private HttpCaller.Call call(String method) {
        return new HttpCaller.Call(
                method,
                URI.create("http://127.0.0.1:" + server.getLocalPort() + "/a?b=%20"),
                Map.of("Authorization", "Bearer hunter2"),
                method.equals("GET") ? "" : "é");
    }

    private String text(HttpCaller.Call call) throws IOException {
        try (ResponseBody body = http.send(call, LONG, LONG)) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    private Void accept() throws IOException {
        while (true) {
            Socket connection = server.accept();
            connections.add(connection);
            var unused = threads.submit(() -> serve(connection));
        }
    }

    private Void serve(Socket connection) throws IOException {
        try (connection) {
            InputStream in = connection.getInputStream();
            StringBuilder head = new StringBuilder();
            for (int next = in.read(); next >= 0; next = in.read()) {
                if (head.append((char) next).toString().endsWith("\r\n\r\n")) {
                    in.skipNBytes(head.toString().startsWith("GET") ? 0 : 2);
                    requests.add(head.toString());
                    head.setLength(0);
                    String reply = replies.remove();
                    if (reply.equals(HANG_UP)) {
                        break;
                    }
                    connection.getOutputStream().write(reply.getBytes(UTF_8));
                }
            }
            return null;
        }
    }
}

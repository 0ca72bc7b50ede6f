package dev.gpuvitals.exporter.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.exporter.source.internal.MemoryUse;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** An agent on a loopback port, with a state folder of its own, that publishes nothing. */
final class TrialAgent implements AutoCloseable {
    private static final Duration START = Duration.ofSeconds(60);
    private static final int STOP_SECONDS = 6;
    private static final int REPLY_MILLIS = 5000;

    private final Programs programs;
    private final int port;
    private final Path log;
    private final Process process;

    TrialAgent(Programs programs, List<String> flags) throws IOException {
        this.programs = programs;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        List<String> all = new ArrayList<>(List.of(
                "--address=127.0.0.1:" + port, "--state-dir=" + programs.newFolder(), "--publish-conditions=false"));
        all.addAll(flags);
        log = programs.newFile();
        process = programs.start(programs.gpuVitals("serve", all), log);
    }

    /** Returns the status document's {@code source}, once it is up or has given a cause for being down. */
    JsonNode awaitSource() throws IOException, InterruptedException {
        long end = System.nanoTime() + Math.min(START.toNanos(), programs.left().toNanos());
        while (process.isAlive() && System.nanoTime() - end < 0) {
            try {
                JsonNode source = source();
                if (source.path("up").asBoolean() || source.path("cause").isTextual()) {
                    return source;
                }
            } catch (IOException notListeningYet) {
                // The deadline ends the wait.
            }
            Thread.sleep(200);
        }
        throw new IOException("the agent gave no readings; its log says: " + Programs.tail(log));
    }

    JsonNode source() throws IOException {
        return new ObjectMapper().readTree(get("/api/v1/status")).path("source");
    }

    String page() throws IOException {
        return get("/metrics");
    }

    /** Without mapped files, as its budget counts. */
    long workerMib() {
        return process.children()
                        .flatMap(child -> MemoryUse.of(child.pid()).stream())
                        .mapToLong(MemoryUse::held)
                        .sum()
                >> 20;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS)
                .join();
        Programs.kill(process.toHandle());
    }

    private String get(String path) throws IOException {
        URLConnection connection =
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(REPLY_MILLIS);
        connection.setReadTimeout(REPLY_MILLIS);
        try (InputStream body = connection.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}

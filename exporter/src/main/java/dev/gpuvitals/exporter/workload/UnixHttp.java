package dev.gpuvitals.exporter.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gpuvitals.health.rpc.internal.Transport;
import dev.gpuvitals.health.rpc.internal.UnixTransport;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;

/** GETs from a unix socket on the caller's thread, each on a connection of its own and under one deadline. */
record UnixHttp(Path socket, Duration deadline) {
    /** The path is sent as it is, so it must need no escaping. */
    HttpReplyReader.Reply get(String path) throws IOException {
        try (Transport server = UnixTransport.connect(socket, System.nanoTime() + deadline.toNanos())) {
            server.write(
                    ("GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").getBytes(US_ASCII));
            return HttpReplyReader.read(server);
        } catch (SocketTimeoutException late) {
            throw new InterruptedIOException("no answer within " + deadline.toSeconds() + " s");
        }
    }
}

package dev.gpuvitals.health.rpc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.List;

class HttpReplyFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(
                FuzzTarget.ofText(
                        "http-reply",
                        wire -> read(wire.getBytes(UTF_8)),
                        "HTTP/1.1 429 Slow down\r\nRetry-After: 1\r\nContent-Length: 2\r\n\r\n{}",
                        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;a\r\n{}\r\n0\r\n\r\n"));
    }

    private static void read(byte[] wire) throws IOException {
        try {
            HttpReply reply = HttpReply.from(new ByteArrayInputStream(wire));
            assertThat(reply.status()).isBetween(200, 999);
            assertThat(reply.readAllBytes().length).isLessThan(wire.length);
        } catch (ProtocolException | EOFException refused) {
            assertThat(refused.getMessage()).isIn("the answer is not HTTP/1", "the connection was closed");
        }
    }
}

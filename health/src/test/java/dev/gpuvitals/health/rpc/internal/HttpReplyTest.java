package dev.gpuvitals.health.rpc.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class HttpReplyTest {
    private static final String CHUNKED =
            "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\ntransfer-encoding: Chunked\r\n\r\n";

    @Property(tries = 200, seed = "17")
    void chunksJoinUpAndNoCutPassesForAWholeReply(
            @ForAll @Size(max = 5) List<@Size(min = 1, max = 3000) byte[]> chunks, @ForAll @IntRange(min = 1) int cut)
            throws IOException {
        StringBuilder wire = new StringBuilder(CHUNKED);
        StringBuilder body = new StringBuilder();
        for (byte[] chunk : chunks) {
            body.append(new String(chunk, ISO_8859_1));
            wire.append("%X;x=y\r\n%s\r\n".formatted(chunk.length, new String(chunk, ISO_8859_1)));
        }
        wire.append("0\r\nTrailer: 1\r\n\r\n");

        HttpReply whole = reply(wire.toString());
        assertThat(whole.leavesConnectionFree()).isFalse();
        assertThat(new String(whole.readAllBytes(), ISO_8859_1)).isEqualTo(body.toString());
        assertThat(whole.leavesConnectionFree()).isTrue();
        assertThatThrownBy(() -> reply(wire.substring(0, cut % wire.length())).readAllBytes())
                .isInstanceOf(EOFException.class);
    }

    @Test
    void aReplyThatEndsItsConnectionIsReadWhole() throws IOException {
        for (String head : List.of(
                "HTTP/1.1 200 OK",
                "HTTP/1.0 200 OK\r\nContent-Length: 2",
                "HTTP/1.1 200\r\nContent-Length:2\r\nConnection: Close")) {
            HttpReply reply = reply(head + "\r\n\r\nok");

            assertThat(reply.readAllBytes()).asString().isEqualTo("ok");
            assertThat(reply.leavesConnectionFree()).isFalse();
        }
    }

    @Test
    void whatIsNotHttpOrHasNoEndOfItsHeadIsRefused() {
        for (String wire : List.of(
                "SSH-2.0-OpenSSH\r\n",
                "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n",
                "HTTP/1.1 200 OK\r\n" + "a: b\r\n".repeat(20_000),
                "HTTP/1.1 100 Continue\r\n\r\n".repeat(5000),
                CHUNKED + "1\r\nab\r\n0\r\n\r\n",
                CHUNKED + "ffffffffffffffff\r\n")) {
            assertThatThrownBy(() -> reply(wire).readAllBytes()).isInstanceOf(ProtocolException.class);
        }
    }

    private static HttpReply reply(String wire) throws IOException {
        return HttpReply.from(new ByteArrayInputStream(wire.getBytes(ISO_8859_1)));
    }
}

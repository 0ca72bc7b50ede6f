package dev.gpuvitals.exporter.workload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class HttpReplyReaderTest {
    @Property(seed = "1", tries = 200)
    void aBodyIsTheSameHoweverItIsFramedAndIsNeverTakenInPart(@ForAll byte[] content, @ForAll long seed)
            throws IOException {
        Random random = new Random(seed);
        String body = new String(content, ISO_8859_1);
        StringBuilder chunks = new StringBuilder("HTTP/1.1 200 OK\r\ntransfer-encoding:  Chunked\r\n\r\n");
        for (int at = 0; at < body.length(); ) {
            int end = at + 1 + random.nextInt(body.length() - at);
            chunks.append("%X%s\r\n".formatted(end - at, random.nextBoolean() ? ";a=b" : ""));
            chunks.append(body, at, end).append("\r\n");
            at = end;
        }
        String chunked = chunks.append("0\r\n").toString();
        String counted =
                "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\nContent-Length: " + content.length + "\r\n\r\n" + body;

        assertThat(read("HTTP/1.0 200 OK\n\n" + body)).isEqualTo(content);
        for (String reply : new String[] {chunked, counted}) {
            assertThat(read(reply + "\r\n")).isEqualTo(content);
            assertThatIOException().isThrownBy(() -> read(reply.substring(0, random.nextInt(reply.length()))));
        }
    }

    private static byte[] read(String reply) throws IOException {
        return HttpReplyReader.read(new ByteArrayInputStream(reply.getBytes(ISO_8859_1)))
                .body();
    }
}

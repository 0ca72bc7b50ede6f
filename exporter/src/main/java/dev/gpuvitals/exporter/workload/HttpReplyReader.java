package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.health.rpc.internal.HttpReply;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;

/** Reads one HTTP/1 reply to a GET. No error quotes the reply, which can hold a container's secrets. */
final class HttpReplyReader {
    static final int MAX_BODY_BYTES = 10 << 20;

    private HttpReplyReader() {}

    static Reply read(InputStream in) throws IOException {
        try {
            HttpReply reply = HttpReply.from(in);
            if (reply.announcedBytes() > MAX_BODY_BYTES) {
                throw tooLarge();
            }
            byte[] body = reply.readNBytes(MAX_BODY_BYTES + 1);
            if (body.length > MAX_BODY_BYTES) {
                throw tooLarge();
            }
            return new Reply(reply.status(), body);
        } catch (ProtocolException | EOFException e) {
            throw new IOException("the reply is not whole HTTP/1; is this a Docker or Podman socket?", e);
        }
    }

    private static IOException tooLarge() {
        return new IOException("the reply is larger than the limit of " + (MAX_BODY_BYTES >> 20) + " MiB");
    }

    @SuppressWarnings("ArrayRecordComponent") // It is read once and never compared.
    record Reply(int status, byte[] body) {}
}

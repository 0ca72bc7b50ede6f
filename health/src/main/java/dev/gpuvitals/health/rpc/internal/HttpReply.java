package dev.gpuvitals.health.rpc.internal;

import dev.gpuvitals.health.input.internal.BulkInput;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One HTTP/1 reply: its head, and its body as a stream. One that is malformed throws a {@link ProtocolException}, and
 * one that is cut short an {@link EOFException}. Neither quotes the reply. One thread reads it.
 */
public final class HttpReply extends BulkInput {
    /** For the head, and for what lies between two chunks or after the last. */
    private static final int MAX_FRAMING_BYTES = 64 << 10;

    private static final Pattern STATUS = Pattern.compile("(?is)http/1\\.\\d (\\d{3})( .*)?");
    private static final Pattern LENGTH = Pattern.compile("(\\d{1,18})");
    private static final Pattern CHUNK = Pattern.compile("(?is)([0-9a-f]{1,15})\\s*(;.*)?");

    private final InputStream in;
    private final Map<String, String> headers = new HashMap<>();
    private int status;
    private boolean keepAlive;
    private boolean moreChunks;
    private boolean inChunks;
    private boolean untilClosed;
    private long left;
    private int framingBytes;

    private HttpReply(InputStream in) {
        this.in = new BufferedInputStream(in, 2048);
    }

    /** Reads the head. */
    public static HttpReply from(InputStream in) throws IOException {
        HttpReply reply = new HttpReply(in);
        do {
            reply.readHead();
        } while (reply.status < 200);
        reply.findLength();
        return reply;
    }

    public int status() {
        return status;
    }

    /** Takes the name in lower case. Empty if there is none. */
    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    /** How much of the body is known to be still to come. */
    public long announcedBytes() {
        return left;
    }

    /** Whether it has been read to its end, and the connection may carry another request. */
    public boolean leavesConnectionFree() throws IOException {
        return keepAlive && !untilClosed && !moreChunks && left == 0 && in.available() == 0;
    }

    /** It waits for no later chunk while it has bytes to give. */
    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        } else if (untilClosed) {
            return in.read(into, offset, length);
        } else if (left == 0 && moreChunks) {
            nextChunk();
        }
        if (left == 0) {
            return -1;
        }
        int count = in.read(into, offset, (int) Math.min(length, left));
        if (count < 0) {
            throw cutShort();
        }
        left -= count;
        return count;
    }

    private void readHead() throws IOException {
        String first = line();
        status = Integer.parseInt(group(STATUS, first));
        headers.clear();
        for (String line = line(); !line.isEmpty(); line = line()) {
            int colon = line.indexOf(':');
            if (colon > 0) {
                headers.put(
                        line.substring(0, colon).toLowerCase(Locale.ROOT),
                        line.substring(colon + 1).strip());
            }
        }
        keepAlive = first.startsWith("HTTP/1.1") && !lowered("connection").contains("close");
    }

    private void findLength() throws IOException {
        if (status == 204 || status == 304) {
            return;
        }
        if (lowered("transfer-encoding").endsWith("chunked")) {
            moreChunks = true;
        } else if (headers.containsKey("content-length")) {
            left = Long.parseLong(group(LENGTH, header("content-length")));
        } else {
            untilClosed = true;
        }
    }

    private void nextChunk() throws IOException {
        framingBytes = 0;
        if (inChunks && !line().isEmpty()) {
            throw malformed();
        }
        inChunks = true;
        left = Long.parseLong(group(CHUNK, line()), 16);
        if (left == 0) {
            while (!line().isEmpty()) {
                // Trailers are of no use here.
            }
            moreChunks = false;
        }
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); ; next = in.read()) {
            if (next < 0) {
                throw cutShort();
            } else if (++framingBytes > MAX_FRAMING_BYTES) {
                throw malformed();
            } else if (next == '\n') {
                return line.toString().strip();
            }
            line.append((char) next);
        }
    }

    private String lowered(String name) {
        return header(name).toLowerCase(Locale.ROOT);
    }

    private static String group(Pattern pattern, String text) throws IOException {
        Matcher match = pattern.matcher(text);
        if (!match.matches()) {
            throw malformed();
        }
        return match.group(1);
    }

    private static IOException malformed() {
        return new ProtocolException("the answer is not HTTP/1");
    }

    private static IOException cutShort() {
        return new EOFException("the connection was closed");
    }
}

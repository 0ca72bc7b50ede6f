package dev.gpuvitals.exporter.workload;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one HTTP/1 reply to a GET. No error quotes the reply, which can hold a container's secrets. */
final class HttpReplyReader {
    static final int MAX_BODY_BYTES = 10 << 20;

    private static final int MAX_LINE_BYTES = 8 << 10;
    private static final Pattern STATUS = Pattern.compile("http/1\\.\\d (\\d{3})( .*)?", Pattern.DOTALL);
    private static final Pattern LENGTH = Pattern.compile("content-length:\\s*(\\d{1,18})");
    private static final Pattern CHUNK = Pattern.compile("([0-9a-f]{1,15})\\s*(;.*)?");

    private final InputStream in;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private boolean chunked;
    private long length = -1;

    private HttpReplyReader(InputStream in) {
        this.in = new BufferedInputStream(in);
    }

    static Reply read(InputStream in) throws IOException {
        return new HttpReplyReader(in).reply();
    }

    private Reply reply() throws IOException {
        int status = head();
        while (status < 200) {
            status = head();
        }
        if (chunked) {
            chunks();
        } else if (length >= 0) {
            copyExactly(length);
        } else if (status != 204 && status != 304) {
            copy(Long.MAX_VALUE);
        }
        return new Reply(status, body.toByteArray());
    }

    private int head() throws IOException {
        int status = Integer.parseInt(first(STATUS, line()));
        for (String header = line(); !header.isEmpty(); header = line()) {
            if (header.startsWith("content-length:")) {
                length = Long.parseLong(first(LENGTH, header));
            }
            chunked |= header.startsWith("transfer-encoding:") && header.endsWith("chunked");
        }
        return status;
    }

    private void chunks() throws IOException {
        while (true) {
            long size = Long.parseLong(first(CHUNK, line()), 16);
            if (size == 0) {
                return;
            }
            copyExactly(size);
            if (!line().isEmpty()) {
                throw notHttp();
            }
        }
    }

    private void copyExactly(long count) throws IOException {
        if (count > MAX_BODY_BYTES - body.size()) {
            throw tooLarge();
        } else if (copy(count) < count) {
            throw notHttp();
        }
    }

    /** Returns how many bytes there were, which is fewer only at the end of the stream. */
    private long copy(long most) throws IOException {
        byte[] buffer = new byte[(int) Math.min(most, 8 << 10)];
        long copied = 0;
        while (copied < most) {
            int count = in.read(buffer, 0, (int) Math.min(most - copied, buffer.length));
            if (count < 0) {
                break;
            } else if (count > MAX_BODY_BYTES - body.size()) {
                throw tooLarge();
            }
            body.write(buffer, 0, count);
            copied += count;
        }
        return copied;
    }

    /** In lower case, with no space at its ends. */
    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.length() == MAX_LINE_BYTES) {
                throw notHttp();
            }
            line.append((char) next);
        }
        return line.toString().strip().toLowerCase(Locale.ROOT);
    }

    private static String first(Pattern pattern, String line) throws IOException {
        Matcher match = pattern.matcher(line);
        if (!match.matches()) {
            throw notHttp();
        }
        return match.group(1);
    }

    private static IOException notHttp() {
        return new IOException("the reply is not whole HTTP/1; is this a Docker or Podman socket?");
    }

    private static IOException tooLarge() {
        return new IOException("the reply is larger than the limit of " + (MAX_BODY_BYTES >> 20) + " MiB");
    }

    @SuppressWarnings("ArrayRecordComponent") // It is read once and never compared.
    record Reply(int status, byte[] body) {}
}

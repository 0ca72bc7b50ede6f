package dev.gpuvitals.exporter.page;

import dev.gpuvitals.exporter.text.TextEncoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Renders the page when a scrape finds that the data has changed, and otherwise hands out the last one. Any thread. */
public final class MetricsPage {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    /** Values go stale and windows move with no change of version. */
    private static final long MAX_AGE_NANOS = 1_000_000_000;

    private final Consumer<TextEncoder> content;
    private final LongSupplier version;
    private final LongSupplier nanoClock;
    private final SharedBuffers plainBuffers = new SharedBuffers(28 << 20);
    private final SharedBuffers gzipBuffers = new SharedBuffers(4 << 20);
    private Optional<SharedBuffers.Buffer> plain = Optional.empty();
    private Optional<SharedBuffers.Buffer> gzipped = Optional.empty();
    private final TextEncoder encoder =
            new TextEncoder(chunk -> plain.orElseThrow().append(chunk));
    private boolean rendered;
    private long renderedVersion;
    private long renderedAt;

    public MetricsPage(Consumer<TextEncoder> content, LongSupplier version, LongSupplier nanoClock) {
        this.content = content;
        this.version = version;
        this.nanoClock = nanoClock;
    }

    /** Empty while slow readers hold all the memory set aside for pages. */
    public synchronized Optional<Lease> lease(boolean gzip) {
        long now = nanoClock.getAsLong();
        long current = version.getAsLong();
        if (!rendered || current != renderedVersion || now - renderedAt >= MAX_AGE_NANOS) {
            render();
            renderedVersion = current;
            renderedAt = now;
        }
        if (gzip && gzipped.isEmpty() && plain.isPresent()) {
            gzipped = gzipBuffers.take();
            gzipped.ifPresent(
                    buffer -> buffer.append(compress(plain.orElseThrow().content())));
        }
        return (gzip ? gzipped : plain).map(buffer -> new Lease(buffer.hold().content(), buffer::release));
    }

    private void render() {
        rendered = false;
        plain.ifPresent(SharedBuffers.Buffer::release);
        gzipped.ifPresent(SharedBuffers.Buffer::release);
        gzipped = Optional.empty();
        plain = plainBuffers.take();
        if (plain.isPresent()) {
            encoder.reset();
            content.accept(encoder);
            encoder.flush();
            rendered = true;
        }
    }

    private static ByteBuffer compress(ByteBuffer text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.remaining() / 10);
        try (WritableByteChannel out = Channels.newChannel(new FastGzip(bytes))) {
            out.write(text);
        } catch (IOException impossibleInMemory) {
            throw new UncheckedIOException(impossibleInMemory);
        }
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    /** The page, unchanged until {@code release} is run, which must happen once. */
    public record Lease(ByteBuffer bytes, Runnable release) {}

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, 4096);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}

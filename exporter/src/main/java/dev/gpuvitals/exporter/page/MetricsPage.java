package dev.gpuvitals.exporter.page;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.exporter.text.TextEncoder;
import dev.gpuvitals.exporter.text.internal.PageLayout;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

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
    private final PageLayout layout = new PageLayout();
    private SharedBuffers.@Nullable Buffer plain;
    private SharedBuffers.@Nullable Buffer gzipped;
    private final TextEncoder encoder =
            new TextEncoder(chunk -> requireNonNull(plain).append(chunk), layout);
    private @Nullable PageGzip compressor;
    private long compressorLayout;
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
        if (gzip && gzipped == null && plain != null) {
            compress(plain.content());
        }
        SharedBuffers.Buffer buffer = gzip ? gzipped : plain;
        return buffer == null
                ? Optional.empty()
                : Optional.of(new Lease(buffer.hold().content(), buffer::release));
    }

    private void render() {
        rendered = false;
        if (plain != null) {
            plain.release();
        }
        if (gzipped != null) {
            gzipped.release();
        }
        gzipped = null;
        plain = plainBuffers.take().orElse(null);
        if (plain != null) {
            encoder.reset();
            content.accept(encoder);
            encoder.flush();
            rendered = true;
        }
    }

    private void compress(ByteBuffer text) {
        if (compressor == null || compressorLayout != layout.version()) {
            compressor = null; // The old one's memory is free while the new one is made.
            compressor =
                    new PageGzip(text, layout, chunk -> requireNonNull(gzipped).append(chunk));
            compressorLayout = layout.version();
        }
        gzipped = gzipBuffers.take().orElse(null);
        if (gzipped != null) {
            compressor.write(text);
        }
    }

    /** The page, unchanged until {@code release} is run, which must happen once. */
    public record Lease(ByteBuffer bytes, Runnable release) {}
}

package dev.gpuvitals.exporter.page;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Direct buffers that are reused once their last reader is done. Its owner guards it; any thread may release one. */
final class SharedBuffers {
    /** Slow readers pin old pages, and this bounds what they can cost. */
    private static final long BUDGET_BYTES = 32 << 20;

    /** The plain and the gzipped page, old and new, are allowed whatever their size. */
    private static final int ALWAYS_ALLOWED = 4;

    private final List<Buffer> buffers = new ArrayList<>();

    /** A copy of the content, held once; empty if slow readers have used up the budget. */
    Optional<Buffer> copyOf(ByteBuffer content) {
        int size = content.remaining();
        Buffer buffer = buffers.stream()
                .filter(each -> each.isFree() && each.bytes.capacity() >= size)
                .min(Comparator.comparingInt(each -> each.bytes.capacity()))
                .orElse(null);
        if (buffer == null) {
            buffers.removeIf(Buffer::isFree);
            long held =
                    buffers.stream().mapToLong(each -> each.bytes.capacity()).sum();
            if (buffers.size() >= ALWAYS_ALLOWED && held + size > BUDGET_BYTES) {
                return Optional.empty();
            }
            buffer = new Buffer(size + size / 8);
            buffers.add(buffer);
        }
        buffer.bytes.clear().put(content).flip();
        return Optional.of(buffer.hold());
    }

    /** Nobody moves its position: readers duplicate it. */
    static final class Buffer {
        final ByteBuffer bytes;
        private final AtomicInteger holders = new AtomicInteger();

        private Buffer(int capacity) {
            bytes = ByteBuffer.allocateDirect(capacity);
        }

        Buffer hold() {
            holders.incrementAndGet();
            return this;
        }

        void release() {
            holders.decrementAndGet();
        }

        private boolean isFree() {
            return holders.get() == 0;
        }
    }
}

package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the host's {@code /dev/kmsg} on a thread of its own. That may be the device, a FIFO or a growing file, and may
 * appear late. It waits for its consumer and drops nothing.
 */
public final class KmsgReader implements AutoCloseable {
    public static final String PATH = "/dev/kmsg";

    private static final Logger LOG = LoggerFactory.getLogger(KmsgReader.class);
    private static final long REOPEN_MILLIS = 500;
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int QUIET_LOOKS = 3;
    private static final int MAX_FAILED_READS = 100;
    private static final int FILE_TYPE = 0xf000;
    private static final int FIFO = 0x1000;

    private final HostRoot host;
    private final KmsgDecoder decoder;
    private final Runnable wake;
    private final BlockingQueue<KmsgEntry> entries = new ArrayBlockingQueue<>(4096);
    private final Thread thread = new Thread(this::run, "kernel-log");

    /** Odd while the thread is inside a read. */
    private final AtomicLong reads = new AtomicLong();

    private volatile Status status = Status.CATCHING_UP;
    private volatile long lost;
    private final AtomicBoolean moved = new AtomicBoolean();

    // Owned by the consumer.
    private long readsSeen;
    private long lookedAt;
    private int quietLooks;

    /**
     * Prepares to read what follows the cursor.
     *
     * @param drill whether records written from user space count
     * @param wake called when there is something for {@link #drain} or a new {@link #status}
     */
    public KmsgReader(HostRoot host, KmsgCursor cursor, boolean drill, Runnable wake) {
        this.host = host;
        this.decoder = new KmsgDecoder(cursor, drill);
        this.wake = wake;
    }

    public void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** The entries that wait, oldest first. */
    public List<KmsgEntry> drain() {
        List<KmsgEntry> waiting = new ArrayList<>();
        entries.drainTo(waiting);
        return waiting;
    }

    /** How many records the kernel overwrote before they were read. */
    public long lost() {
        return lost;
    }

    /**
     * How far the reader is. Ask before {@link #drain}, and keep asking while it catches up: Java cannot open the device
     * without blocking, so its end shows only as a read that several looks find still waiting.
     */
    public Status status() {
        long now = System.nanoTime();
        if (status.state() == State.CATCHING_UP && (quietLooks == 0 || now - lookedAt >= QUIET_NANOS)) {
            long count = reads.get();
            quietLooks = count % 2 == 1 && count == readsSeen ? quietLooks + 1 : 1;
            readsSeen = count;
            lookedAt = now;
            if (quietLooks > QUIET_LOOKS) {
                status = Status.FOLLOWING;
            }
        }
        return status;
    }

    /** Whether it has made progress since this was last asked, or waits for the next record. Any one thread may ask. */
    public boolean hasMoved() {
        return moved.getAndSet(false) || reads.get() % 2 == 1;
    }

    /** Whether {@link #status} should be asked again soon. */
    public boolean isCatchingUp() {
        return thread.isAlive() && status.state() == State.CATCHING_UP;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        try {
            for (boolean blamed = false; !thread.isInterrupted(); moved.set(true)) {
                try {
                    follow(host.resolve(PATH));
                } catch (IOException failure) {
                    if (!thread.isInterrupted()) {
                        report(problem(failure));
                    }
                    Thread.sleep(REOPEN_MILLIS);
                } catch (RuntimeException bug) {
                    // The decoder's cursor has passed the record, so the next try goes on behind it.
                    if (!blamed) {
                        LOG.error("Reading the kernel log failed", bug);
                    }
                    blamed = true;
                    report(new Status(State.UNREADABLE, "reading it failed inside gpu-vitals; the log has the error"));
                    Thread.sleep(REOPEN_MILLIS);
                }
            }
        } catch (InterruptedException closed) {
            thread.interrupt();
        }
    }

    private void follow(Path file) throws IOException, InterruptedException {
        BasicFileAttributes opened = Files.readAttributes(file, BasicFileAttributes.class);
        // Holding both ends of a FIFO keeps the open from blocking, and a writer's leaving from looking like the end.
        Set<StandardOpenOption> mode = ((int) Files.getAttribute(file, "unix:mode") & FILE_TYPE) == FIFO
                ? Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE)
                : Set.of(StandardOpenOption.READ);
        try (FileChannel channel = FileChannel.open(file, mode);
                FileGrowth growth = opened.isRegularFile() ? FileGrowth.of(file) : FileGrowth.polled()) {
            decoder.rewound();
            if (status.state() != State.FOLLOWING) {
                report(Status.CATCHING_UP);
            }
            ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
            while (true) {
                int count = read(channel, buffer.clear(), opened.isRegularFile());
                moved.set(true);
                if (count > 0) {
                    deliver(buffer.array(), count);
                    continue;
                }
                decoder.reachedEnd();
                report(Status.FOLLOWING);
                growth.await();
                BasicFileAttributes current = Files.readAttributes(file, BasicFileAttributes.class);
                if (!Objects.equals(current.fileKey(), opened.fileKey()) || current.size() < channel.position()) {
                    return;
                }
            }
        }
    }

    private int read(FileChannel channel, ByteBuffer buffer, boolean hasEnd) throws IOException {
        for (int failed = 0; ; failed++) {
            reads.addAndGet(hasEnd ? 0 : 1);
            try {
                return channel.read(buffer);
            } catch (IOException failure) {
                // EPIPE, which Java does not tell apart: records were overwritten, and the next read goes on.
                if (!channel.isOpen() || failed == MAX_FAILED_READS) {
                    throw failure;
                }
            } finally {
                reads.addAndGet(hasEnd ? 0 : 1);
            }
        }
    }

    private void deliver(byte[] bytes, int count) throws InterruptedException {
        List<KmsgEntry> decoded = decoder.decode(bytes, count, status.state() == State.FOLLOWING);
        if (lost == 0 && decoder.lost() > 0 && status.state() == State.FOLLOWING) {
            LOG.warn("The kernel overwrote records before they were read; a larger log_buf_len prevents that");
        }
        lost = decoder.lost();
        // One read holds far fewer entries than the queue, so a full queue has always been announced.
        for (KmsgEntry entry : decoded) {
            entries.put(entry);
        }
        if (!decoded.isEmpty()) {
            wake.run();
        }
    }

    private void report(Status now) {
        if (!now.equals(status)) {
            status = now;
            wake.run();
        }
    }

    static Status problem(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return new Status(State.ABSENT, PATH + " does not exist");
        }
        String why = failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
        if (failure instanceof AccessDeniedException || "Operation not permitted".equals(why)) {
            why = "permission denied; reading it needs root or CAP_SYSLOG, and in a container access to device 1:11";
        }
        return new Status(State.UNREADABLE, PATH + ": " + why);
    }

    /** How far the reader is. */
    public enum State {
        /** Reading what was logged before it started. */
        CATCHING_UP,
        FOLLOWING,
        ABSENT,
        UNREADABLE
    }

    /** The state, and why the log is not being followed. */
    public record Status(State state, String problem) {
        public static final Status CATCHING_UP = new Status(State.CATCHING_UP, "the kernel log is still being read");
        static final Status FOLLOWING = new Status(State.FOLLOWING, "");
    }
}

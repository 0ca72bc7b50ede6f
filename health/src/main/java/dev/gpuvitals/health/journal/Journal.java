package dev.gpuvitals.health.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshot on disk. It is replaced whole by a rename, so a crash leaves the old one or the new one. A thread of its
 * own writes it, so a slow or full disk never delays a condition.
 */
public final class Journal implements AutoCloseable {
    public static final String FILE = "journal";

    /** Above what the limits on faults, findings and incidents allow. */
    private static final int MAX_BYTES = 16 << 20;

    private static final int MAX_KEPT_ASIDE = 100;
    private static final long RETRY_SECONDS = 5;
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

    private final Snapshot loaded;
    private final AtomicReference<@Nullable Snapshot> unsaved = new AtomicReference<>();
    private final Semaphore work = new Semaphore(0);
    private final StateFolder state;
    private volatile @Nullable Thread writer;
    private volatile boolean closing;

    /** Whether the file on disk may be written over. The writer owns it. */
    private boolean replaceable;

    /** Reads the journal. A damaged one gives what is whole, and is kept aside before anything replaces it. */
    public Journal(StateFolder state) {
        this.state = state;
        Snapshot found = Snapshot.EMPTY;
        try {
            if (state.readablePath().isPresent()) {
                found = read(state.readablePath().get());
            }
        } catch (IOException failure) {
            LOG.warn("Starting with no history: {}", failure.getMessage());
        }
        loaded = found;
    }

    /** What a folder's journal holds, whether or not an agent is using it. */
    public static Snapshot read(Path stateDir) throws IOException {
        return readFile(stateDir.resolve(FILE));
    }

    /** The same, given the journal itself. */
    public static Snapshot readFile(Path file) throws IOException {
        try {
            JournalFormat.Decoded decoded = decode(file);
            if (decoded.damage() != null) {
                LOG.warn("Read only what is whole of {}, since {}", file, decoded.damage());
            }
            return decoded.snapshot();
        } catch (IOException failure) {
            throw new IOException("cannot read " + file + ": " + StateFolder.describe(failure), failure);
        }
    }

    /** A folder's incidents, newest first. */
    public static List<Incident> readIncidents(Path stateDir) throws IOException {
        List<Incident> incidents = new ArrayList<>(read(stateDir).incidents());
        Collections.reverse(incidents);
        return incidents;
    }

    /** What the journal held when it was opened. */
    public Snapshot loaded() {
        return loaded;
    }

    /** Writing begins as soon as the state folder allows it. */
    public void start() {
        state.whenWritable(folder -> {
            Thread thread = new Thread(() -> write(folder), "journal");
            thread.setDaemon(true);
            thread.start();
            writer = thread;
        });
    }

    /** Returns at once. The latest snapshot is tried again until it is written. */
    public void save(Snapshot snapshot) {
        unsaved.set(snapshot);
        work.release();
    }

    /** Waits a little for the latest snapshot to reach the disk, and tells whether none is left waiting. */
    public boolean flush(Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (writer != null && unsaved.get() != null && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
        return unsaved.get() == null;
    }

    @Override
    public void close() {
        closing = true;
        work.release();
        Thread thread = writer;
        try {
            if (thread != null) {
                thread.join(TimeUnit.SECONDS.toMillis(2));
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void write(Path folder) {
        boolean failing = false;
        try {
            for (boolean last = false; !last; ) {
                if (work.tryAcquire(failing ? RETRY_SECONDS : Long.MAX_VALUE, TimeUnit.SECONDS)) {
                    work.drainPermits();
                }
                last = closing;
                failing = !writeLatest(folder, failing);
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean writeLatest(Path folder, boolean warned) {
        Snapshot latest = unsaved.get();
        try {
            if (latest != null) {
                if (!replaceable) {
                    spareWhatWasNotLoaded(folder.resolve(FILE));
                    replaceable = true;
                }
                replace(folder, JournalFormat.encode(latest));
                unsaved.compareAndSet(latest, null);
            }
            if (warned) {
                LOG.info("The journal in {} is written again", folder);
            }
            return true;
        } catch (IOException failure) {
            if (!warned) {
                LOG.warn(
                        "Cannot write the journal in {}: {}. State is kept in memory until it can be",
                        folder,
                        StateFolder.describe(failure));
            }
            return false;
        }
    }

    /** A journal may also have appeared, or become readable, since the start. */
    private void spareWhatWasNotLoaded(Path file) throws IOException {
        JournalFormat.Decoded onDisk = decode(file);
        if (onDisk.damage() != null
                || (loaded.boot() == null && onDisk.snapshot().boot() != null)) {
            LOG.warn("The earlier journal is kept as {}", keepAside(file));
        }
    }

    private static void replace(Path folder, byte[] bytes) throws IOException {
        Path next = folder.resolve(FILE + ".new");
        try (FileChannel out = FileChannel.open(
                next,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                out.write(rest);
            }
            out.force(true);
        }
        Files.move(next, folder.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    private static JournalFormat.Decoded decode(Path file) throws IOException {
        try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            if (!found.isRegularFile()) {
                throw new IOException("it is not a regular file");
            }
            return found.size() > MAX_BYTES
                    ? new JournalFormat.Decoded(Snapshot.EMPTY, "it is over the limit of " + (MAX_BYTES >> 20) + " MiB")
                    : JournalFormat.decode(Files.readAllBytes(file));
        } catch (NoSuchFileException firstRun) {
            return new JournalFormat.Decoded(Snapshot.EMPTY, null);
        }
    }

    /** A second name takes no room on a full disk, and leaves the journal in place should the agent die now. */
    private static Path keepAside(Path file) throws IOException {
        for (int number = 1; number <= MAX_KEPT_ASIDE; number++) {
            Path aside = file.resolveSibling(FILE + ".damaged-" + number);
            if (!Files.exists(aside)) {
                try {
                    return Files.createLink(aside, file);
                } catch (FileSystemException noHardLinks) {
                    return Files.move(file, aside);
                }
            }
            if (Files.isSameFile(aside, file)) {
                return aside;
            }
        }
        throw new IOException("it is damaged, and " + MAX_KEPT_ASIDE + " damaged ones are kept already");
    }
}

package dev.gpuvitals.health.journal;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one folder that the agent writes. Only the holder of its lock writes; anyone may read. */
public final class StateFolder implements AutoCloseable {
    public static final String DEFAULT = "/var/lib/gpu-vitals";

    private static final Logger LOG = LoggerFactory.getLogger(StateFolder.class);

    private final @Nullable Path folder;
    private final @Nullable FileChannel lock;

    private StateFolder(@Nullable Path folder, @Nullable FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
    }

    /** Creates and locks the folder. If that fails it warns, and what the folder holds is still read. */
    public static StateFolder open(Path folder) {
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            return new StateFolder(folder, lock(folder.resolve("lock")));
        } catch (IOException failure) {
            LOG.warn(
                    "Cannot use the state folder {}: {}. State is kept in memory, and a restart loses it; see --state-dir",
                    folder,
                    describe(failure));
            return readOnly(folder);
        }
    }

    public static StateFolder readOnly(Path folder) {
        return new StateFolder(folder, null);
    }

    public static StateFolder inMemory() {
        return new StateFolder(null, null);
    }

    /** The folder, if this process may write there. */
    public Optional<Path> path() {
        return lock == null ? Optional.empty() : readablePath();
    }

    Optional<Path> readablePath() {
        return Optional.ofNullable(folder);
    }

    @Override
    public void close() {
        try {
            if (lock != null) {
                lock.close();
            }
        } catch (IOException failure) {
            LOG.warn("Cannot unlock the state folder {}: {}", folder, describe(failure));
        }
    }

    /** Java gives the commonest errors no text but the path. */
    static String describe(IOException failure) {
        if (failure instanceof FileSystemException named) {
            return requireNonNullElse(
                    named.getReason(),
                    failure instanceof AccessDeniedException ? "permission denied" : "it is not a folder");
        }
        return String.valueOf(failure.getMessage());
    }

    private static FileChannel lock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        boolean held = false;
        try {
            held = channel.tryLock() != null;
        } catch (OverlappingFileLockException sameProcess) {
            LOG.debug("This process already holds {}", file, sameProcess);
        } finally {
            if (!held) {
                channel.close();
            }
        }
        if (!held) {
            throw new IOException("another agent holds its lock");
        }
        return channel;
    }
}

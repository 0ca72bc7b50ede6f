package dev.gpuvitals.health.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Writes the made-up host's files, by their host paths. A file appears whole, since an agent may be reading. It and its
 * folders are dated shortly after boot, so nothing looks freshly changed unless {@link #touch} says so.
 */
public final class SimulatedFiles {
    private final HostRoot root;
    private final FileTime settled;

    SimulatedFiles(Path root, Instant settled) {
        this.root = new HostRoot(root);
        this.settled = FileTime.from(settled);
    }

    public void write(String path, String content) {
        write(path, content.getBytes(UTF_8));
    }

    public void write(String path, byte[] content) {
        put(path, content, "rw-r--r--");
    }

    /** An empty executable file. */
    public void program(String path) {
        put(path, new byte[0], "rwxr-xr-x");
    }

    /** Adds to a file in place and dates it now, as a log grows. */
    public void append(String path, String content) {
        change(path, file -> Files.writeString(file, content, StandardOpenOption.CREATE, StandardOpenOption.APPEND));
    }

    public void link(String path, String target) {
        change(path, link -> {
            delete(link);
            Files.createSymbolicLink(link, Path.of(target));
        });
    }

    /** Removes files, links and whole folders, if they are there. */
    public void remove(String... paths) {
        for (String path : paths) {
            if (Files.exists(locate(path), NOFOLLOW_LINKS)) {
                change(path, SimulatedFiles::delete);
            }
        }
    }

    /** Leaves an empty folder. */
    public void empty(String path) {
        change(path, folder -> {
            delete(folder);
            Files.setLastModifiedTime(Files.createDirectory(folder), settled);
        });
    }

    /** Dates a file or folder. A later change inside a folder dates it back. */
    public void touch(String path, Instant modified) {
        try {
            Files.setLastModifiedTime(root.resolve(path), FileTime.from(modified));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public boolean exists(String path) {
        return Files.exists(locate(path), NOFOLLOW_LINKS);
    }

    private void put(String path, byte[] content, String mode) {
        change(path, file -> {
            Path draft = Files.write(file.resolveSibling(".draft"), content);
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(mode));
            Files.setLastModifiedTime(draft, settled);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        });
    }

    private synchronized void change(String path, Change change) {
        Path file = locate(path);
        try {
            Path folder = requireNonNull(file.getParent());
            Path existing = folder;
            while (!Files.isDirectory(existing)) {
                existing = requireNonNull(existing.getParent());
            }
            Files.createDirectories(folder);
            change.apply(file);
            for (Path at = folder;
                    at != null && at.startsWith(existing) && at.startsWith(root.root());
                    at = at.getParent()) {
                Files.setLastModifiedTime(at, settled);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Follows links up to the last name, inside the root. */
    private Path locate(String path) {
        int cut = path.lastIndexOf('/') + 1;
        try {
            return root.resolve(path.substring(0, cut)).resolve(path.substring(cut));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void delete(Path top) throws IOException {
        if (Files.exists(top, NOFOLLOW_LINKS)) {
            try (Stream<Path> tree = Files.walk(top)) {
                for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
    }

    private interface Change {
        void apply(Path file) throws IOException;
    }
}

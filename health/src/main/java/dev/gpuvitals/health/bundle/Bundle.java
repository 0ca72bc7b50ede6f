package dev.gpuvitals.health.bundle;

import static java.util.Objects.requireNonNullElse;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.Witness;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** A bundle that is unpacked into a private temporary folder, until it is closed. */
public final class Bundle implements Closeable {
    private final Path folder;
    private final Manifest manifest;
    private final HostRoot host;

    private Bundle(Path folder, Manifest manifest) {
        this.folder = folder;
        this.manifest = manifest;
        this.host = new HostRoot(folder, new Witness() {
            @Override
            public void asked(String path) throws AccessDeniedException {
                if (manifest.denied().contains(path)) {
                    throw new AccessDeniedException(path, null, "permission denied when the bundle was made");
                }
            }
        });
    }

    /** A file that is no sound bundle is refused with one line that names it, and leaves nothing behind. */
    public static Bundle open(Path file) throws IOException {
        Path folder = Files.createTempDirectory("gpu-vitals-bundle");
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            TarReader.unpack(in, folder);
            String manifest = new HostRoot(folder)
                    .text(Manifest.NAME)
                    .orElseThrow(() -> new IOException("it has no " + Manifest.NAME));
            return new Bundle(folder, Manifest.decode(manifest));
        } catch (IOException | RuntimeException failure) {
            delete(folder);
            throw new IOException(file + " is not a usable bundle: " + why(failure), failure);
        }
    }

    /** The node's files as they were read. */
    public HostRoot host() {
        return host;
    }

    /** The moment to diagnose it at. */
    public Instant capturedAt() {
        return manifest.capturedAt();
    }

    public Map<String, String> notes() {
        return manifest.notes();
    }

    @Override
    public void close() throws IOException {
        delete(folder);
    }

    /** Names inside the archive are not repeated, since they could hold anything. */
    private static String why(Exception failure) {
        if (failure instanceof NoSuchFileException) {
            return "there is no such file";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof FileAlreadyExistsException) {
            return "two of its entries collide";
        } else if (failure instanceof FileSystemException system) {
            return requireNonNullElse(system.getReason(), "it cannot be unpacked");
        } else if (failure instanceof ZipException
                || failure instanceof EOFException
                || failure instanceof RuntimeException) {
            return "it is not a tar.gz, or is damaged or cut short";
        }
        return String.valueOf(failure.getMessage()).replaceAll("\\p{Cntrl}", " ");
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}

package dev.gpuvitals.health.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files and folders behind one reading, so that it is repeated only when one of them changes. For one thread. */
public final class Sources {
    /** containerd's complete default config has 10 KiB. */
    static final int MAX_FILE_BYTES = 256 << 10;

    /** Parsed, a config takes up to some forty times its size. */
    static final int MAX_ALL_BYTES = 512 << 10;

    static final int MAX_PATHS = 512;

    private final HostRoot host;
    private final Map<String, Optional<Stamp>> stamps = new HashMap<>();
    private final Map<String, Instant> loaded = new HashMap<>();
    private final Map<String, Integer> sizes = new HashMap<>();

    public Sources(HostRoot host) {
        this.host = host;
    }

    public boolean changed() throws IOException {
        for (Map.Entry<String, Optional<Stamp>> known : stamps.entrySet()) {
            if (!known.getValue().equals(stamp(known.getKey()))) {
                return true;
            }
        }
        return false;
    }

    /** The most recently written of the files that the runtime loads. */
    public Optional<Change> lastChange() {
        return loaded.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(newest -> new Change(newest.getKey(), newest.getValue()));
    }

    /** Reads a file that the runtime loads. */
    Optional<String> load(String path) throws IOException {
        watch(path).ifPresent(stamp -> loaded.put(path, stamp.modified()));
        Optional<String> text = text(path);
        sizes.put(path, text.map(String::length).orElse(0));
        if (sizes.values().stream().mapToInt(size -> size).sum() > MAX_ALL_BYTES) {
            throw new FileSystemException(
                    path,
                    null,
                    "with it, the config is larger than the limit of " + (MAX_ALL_BYTES >> 10) + " KiB in all");
        }
        return text;
    }

    /** Reads a file that only helps to explain. */
    Optional<String> text(String path) throws IOException {
        watch(path);
        Optional<byte[]> bytes = host.head(path, MAX_FILE_BYTES + 1);
        if (bytes.isPresent() && bytes.get().length > MAX_FILE_BYTES) {
            throw new FileSystemException(path, null, "larger than the limit of " + (MAX_FILE_BYTES >> 10) + " KiB");
        }
        return bytes.map(content -> new String(content, UTF_8));
    }

    List<String> list(String folder) throws IOException {
        watch(folder);
        return host.list(folder);
    }

    boolean isFolder(String path) throws IOException {
        return watch(path).filter(Stamp::folder).isPresent();
    }

    boolean exists(String path) throws IOException {
        return watch(path).isPresent();
    }

    private Optional<Stamp> watch(String path) throws IOException {
        Optional<Stamp> known = stamps.get(path);
        if (known != null) {
            return known;
        }
        if (stamps.size() >= MAX_PATHS) {
            throw new FileSystemException(
                    path, null, "the config spans more than the limit of " + MAX_PATHS + " files");
        }
        Optional<Stamp> stamp = stamp(path);
        stamps.put(path, stamp);
        return stamp;
    }

    private Optional<Stamp> stamp(String path) throws IOException {
        return host.attributes(path)
                .map(found -> new Stamp(
                        found.lastModifiedTime().toInstant(), found.size(), found.fileKey(), found.isDirectory()));
    }

    /** When a config file was written. */
    public record Change(String file, Instant at) {}

    private record Stamp(
            Instant modified, long size, @Nullable Object inode, boolean folder) {}
}

package dev.gpuvitals.exporter.recorder;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps recordings by incident id, within a budget that the oldest give way to. What cannot be written to the state
 * folder is kept in memory. Any thread may call it.
 */
public final class RecordingStore {
    private static final Logger LOG = LoggerFactory.getLogger(RecordingStore.class);
    private static final Pattern ID = Pattern.compile("[0-9-]{1,64}");
    private static final String SUFFIX = ".rec.gz";
    private static final long MEMORY_BUDGET = 4 << 20;

    private Optional<Path> folder;
    private final long budgetBytes;
    private final Map<String, byte[]> unwritten = new LinkedHashMap<>();

    public RecordingStore(Optional<Path> stateDir, long budgetBytes) {
        this.folder = stateDir.map(dir -> dir.resolve("recordings"));
        this.budgetBytes = budgetBytes;
    }

    /** Takes a state folder that could not be written at first. */
    public synchronized void keepIn(Path stateDir) {
        folder = Optional.of(stateDir.resolve("recordings"));
    }

    /** Whether {@link #load} would find something, which is cheaper to learn. */
    public synchronized boolean has(String id) {
        return unwritten.containsKey(id)
                || (folder.isPresent()
                        && ID.matcher(id).matches()
                        && Files.exists(folder.get().resolve(id + SUFFIX)));
    }

    /** Empty if the incident has no recording, or no longer has. */
    public synchronized Optional<Recording> load(String id) throws IOException {
        byte[] kept = unwritten.get(id);
        if (kept != null) {
            return Optional.of(RecordingFormat.decode(new ByteArrayInputStream(kept)));
        }
        if (folder.isEmpty() || !ID.matcher(id).matches()) {
            return Optional.empty();
        }
        Path file = folder.get().resolve(id + SUFFIX);
        try (InputStream in = Files.newInputStream(file)) {
            return Optional.of(RecordingFormat.decode(in));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (IOException damaged) {
            throw new IOException(file + " cannot be read: " + damaged, damaged);
        }
    }

    synchronized void save(String id, Recording recording) throws IOException {
        byte[] bytes = RecordingFormat.encode(recording);
        if (bytes.length > budgetBytes) {
            LOG.warn("The recording of incident {} is over --recorder-disk-budget, and is not saved", id);
            return;
        }
        unwritten.remove(id);
        if (folder.isPresent()) {
            try {
                write(folder.get(), id, bytes);
                return;
            } catch (IOException failure) {
                LOG.warn("The recording of incident {} is kept in memory only: {}", id, failure.toString());
            }
        }
        unwritten.put(id, bytes);
        long held = unwritten.values().stream().mapToLong(each -> each.length).sum();
        for (Iterator<byte[]> oldest = unwritten.values().iterator(); held > MEMORY_BUDGET && unwritten.size() > 1; ) {
            held -= oldest.next().length;
            oldest.remove();
        }
    }

    private void write(Path dir, String id, byte[] bytes) throws IOException {
        Files.createDirectories(dir);
        Path file = dir.resolve(id + SUFFIX);
        Path draft = dir.resolve("draft");
        try {
            Files.write(draft, bytes, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
            Files.move(draft, file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        long used = bytes.length;
        for (File other : newestFirst(dir, file)) {
            used += other.length();
            if (used > budgetBytes) {
                Files.deleteIfExists(other.toPath());
            }
        }
    }

    private static List<File> newestFirst(Path dir, Path except) throws IOException {
        try (Stream<Path> files = Files.list(dir)) {
            return files.filter(file -> file.toString().endsWith(SUFFIX) && !file.equals(except))
                    .map(Path::toFile)
                    .sorted(Comparator.comparingLong(File::lastModified)
                            .thenComparing(File::getName)
                            .reversed())
                    .toList();
        }
    }
}

package dev.gpuvitals.health.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All access to the host's files goes through this. Paths are written as the host sees them, and symlinks are followed inside the root,
 * so none leads out of it. The root itself is never canonicalised, since in a pod it is {@code /proc/1/root}.
 *
 * <p>What is absent is empty; what is there but cannot be read is thrown. Nothing is kept open. Safe for any thread.
 */
public final class HostRoot {
    /** The most that {@link #text} reads. */
    public static final int MAX_FILE_BYTES = 4 << 20;

    /** Folders that tenants can fill, such as {@code /proc}, are streamed or filtered and never listed whole. */
    private static final int MAX_NAMES = 100_000;

    private static final int MAX_NAME_CHARS = 4 << 20;

    /** Linux's own limit. */
    private static final int MAX_LINKS = 40;

    /** A sysfs attribute is one page at most. */
    private static final int MAX_VALUE_BYTES = 4096;

    /** Most values are a word, and a page of garbage for each would cost more than the read. */
    private static final int SHORT_VALUE_BYTES = 256;

    private static final int FIRST_READ_BYTES = 1024;
    private static final int MAX_READ_BYTES = 16 << 10;
    private static final int MAX_LINE_BYTES = 16 << 10;

    private final Path root;
    private final Witness witness;

    // The last scans, which make the next ones cheap. The process table is guarded by this.
    private @Nullable ProcessTable processes;
    private final PciScanner pci = new PciScanner();
    private final KnownFolders folders = new KnownFolders(this);

    private final Map<Class<?>, Object> memories = new ConcurrentHashMap<>();

    public HostRoot(Path root) {
        this(root, Witness.NONE);
    }

    public HostRoot(Path root, Witness witness) {
        this.root = root.toAbsolutePath();
        this.witness = witness;
    }

    public Path root() {
        return root;
    }

    /** Where a host path lies for this process, with every symlink followed. It need not exist. */
    public Path resolve(String path) throws IOException {
        Deque<String> todo = new ArrayDeque<>(List.of(path.split("/", -1)));
        Path at = root;
        int links = 0;
        while (!todo.isEmpty()) {
            String name = todo.pop();
            if (name.equals("..")) {
                at = at.equals(root) ? root : requireNonNull(at.getParent());
            } else if (!name.isEmpty() && !name.equals(".")) {
                Path next = child(at, name, path);
                witness.passed(next);
                if (!Files.isSymbolicLink(next)) {
                    at = next;
                    continue;
                }
                if (++links > MAX_LINKS) {
                    throw new FileSystemException(path, null, "too many levels of symbolic links");
                }
                Path target = Files.readSymbolicLink(next);
                for (int i = target.getNameCount() - 1; i >= 0; i--) {
                    todo.push(target.getName(i).toString());
                }
                at = target.isAbsolute() ? root : at;
            }
        }
        return at;
    }

    public Optional<BasicFileAttributes> attributes(String path) throws IOException {
        return Optional.ofNullable(find(path)).map(Found::attributes);
    }

    public boolean exists(String path) throws IOException {
        return find(path) != null;
    }

    public Optional<Instant> modified(String path) throws IOException {
        return attributes(path).map(found -> found.lastModifiedTime().toInstant());
    }

    /** The whole of a regular file, which is refused if it is over {@link #MAX_FILE_BYTES}. */
    public Optional<String> text(String path) throws IOException {
        Optional<byte[]> bytes = head(path, MAX_FILE_BYTES + 1);
        if (bytes.isPresent() && bytes.get().length > MAX_FILE_BYTES) {
            throw new FileSystemException(path, null, "larger than the limit of " + (MAX_FILE_BYTES >> 20) + " MiB");
        }
        return bytes.map(content -> new String(content, UTF_8));
    }

    /** The content of a one-value file, as in sysfs, without the white space around it. */
    public Optional<String> value(String path) throws IOException {
        Optional<byte[]> bytes = head(path, SHORT_VALUE_BYTES);
        if (bytes.isPresent() && bytes.get().length == SHORT_VALUE_BYTES) {
            bytes = head(path, MAX_VALUE_BYTES);
        }
        return bytes.map(content -> new String(content, UTF_8).strip());
    }

    /** The first bytes of a regular file. */
    public Optional<byte[]> head(String path, int count) throws IOException {
        return read(path, count, false);
    }

    /** The last bytes of a regular file, which may begin in the middle of a line. */
    public Optional<byte[]> tail(String path, int count) throws IOException {
        return read(path, count, true);
    }

    /**
     * Streams a regular file of any size, and tells whether it exists. A line is cut at 16 KiB. A bundle gets only what
     * the caller passes to {@link #keepForBundle}.
     */
    public boolean forEachLine(String path, Consumer<String> action) throws IOException {
        return open(path, (file, size, in) -> {
                    byte[] chunk = new byte[8192];
                    byte[] line = new byte[MAX_LINE_BYTES];
                    int length = 0;
                    for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                        for (int i = 0; i < count; i++) {
                            if (chunk[i] == '\n') {
                                action.accept(new String(line, 0, length, UTF_8));
                                length = 0;
                            } else if (length < line.length) {
                                line[length++] = chunk[i];
                            }
                        }
                    }
                    if (length > 0) {
                        action.accept(new String(line, 0, length, UTF_8));
                    }
                    return true;
                })
                .isPresent();
    }

    /** The sorted names in a folder; none if it is absent. */
    public List<String> list(String path) throws IOException {
        return list(path, name -> true);
    }

    /** The same, of the names that pass a test. The others count against no limit, and reach no bundle. */
    public List<String> list(String path, Predicate<String> wanted) throws IOException {
        List<String> names = new ArrayList<>();
        long[] chars = {0};
        forEachName(path, name -> {
            if (wanted.test(name)) {
                chars[0] += name.length();
                if (names.size() == MAX_NAMES || chars[0] > MAX_NAME_CHARS) {
                    throw new FileSystemException(
                            path, null, "holds more than the limit of 100,000 names, or 4 MiB of them");
                }
                names.add(name);
            }
        });
        Collections.sort(names);
        if (!witness.equals(Witness.NONE)) {
            witness.listed(resolve(path), names);
        }
        return names;
    }

    /**
     * The files as a process sees them in its mount namespace; empty if it has ended, or a copied tree lacks them.
     *
     * <p>Only the kernel's own link is followed, which has a size of zero. An ordinary one could lead out of the root.
     */
    public Optional<HostRoot> rootOf(int pid) throws IOException {
        Path link = resolve("/proc/" + pid).resolve("root");
        try {
            BasicFileAttributes own = Files.readAttributes(link, BasicFileAttributes.class, NOFOLLOW_LINKS);
            boolean leadsToRoot = own.isDirectory()
                    || (own.isSymbolicLink()
                            && own.size() == 0
                            && Files.readAttributes(link, BasicFileAttributes.class)
                                    .isDirectory());
            return leadsToRoot ? Optional.of(new HostRoot(link, witness)) : Optional.empty();
        } catch (AccessDeniedException denied) {
            throw denied("/proc/" + pid + "/root");
        } catch (FileSystemException ended) {
            return Optional.empty();
        }
    }

    /** A folder as a root of its own. Its files are cheaper to poll, since the way to it is not walked again. */
    public HostRoot below(String folder) throws IOException {
        return new HostRoot(
                resolve(folder), witness.equals(Witness.NONE) ? witness : new FolderWitness(witness, folder));
    }

    /** The one object of a type that lives as long as this root, in which a reader keeps what is costly to find. */
    public <T> T memory(Class<T> type, Supplier<T> first) {
        return type.cast(memories.computeIfAbsent(type, absent -> first.get()));
    }

    /** The text of a symlink; empty if the path is no symlink. */
    public Optional<String> linkTarget(String path) throws IOException {
        Path link;
        try {
            link = shortcut(path);
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        }
        if (link == null) {
            int cut = path.lastIndexOf('/') + 1;
            link = child(resolve(path.substring(0, cut)), path.substring(cut), path);
        }
        witness.passed(link);
        return Files.isSymbolicLink(link)
                ? Optional.of(Files.readSymbolicLink(link).toString())
                : Optional.empty();
    }

    /** Lets a bundle hold evidence that a program gave, such as the journal, as if it were the file at this path. */
    public void keepForBundle(String path, String content) throws IOException {
        witness.read(path, resolve(path), content.getBytes(UTF_8));
    }

    /** Scans {@code /proc}. Callers take turns, so that only one pays for a first scan. No name can block a read. */
    public synchronized ProcessTable processes() throws IOException {
        ProcessTable last = processes;
        ProcessTable next = (last == null ? ProcessTable.empty(this) : last).next();
        processes = next;
        return next;
    }

    /** Scans {@code /sys/bus/pci}. A caller that finds a scan under way waits for that one. */
    public PciBus pci() throws IOException {
        return pci.scan(this);
    }

    /** Visits the names in a folder in no order. */
    void forEachName(String path, NameVisitor visitor) throws IOException {
        Found found = find(path);
        if (found == null || !found.attributes().isDirectory()) {
            return;
        }
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(found.place())) {
            for (Path entry : entries) {
                visitor.visit(entry.getFileName().toString());
            }
        } catch (DirectoryIteratorException broken) {
            throw requireNonNull(broken.getCause());
        } catch (NoSuchFileException goneMeanwhile) {
            // It has no names, then.
        } catch (AccessDeniedException denied) {
            throw denied(path);
        }
    }

    private Optional<byte[]> read(String path, int count, boolean fromEnd) throws IOException {
        return open(path, (file, size, in) -> {
            long start = fromEnd ? Math.max(0, size - count) : 0;
            in.skipNBytes(start);
            byte[] content = readUpTo(count, size - start, in);
            witness.read(path, file, content);
            return content;
        });
    }

    /** The size is a hint: that of a file of the kernel's is zero or a page, whatever it holds. */
    private static byte[] readUpTo(int count, long size, InputStream in) throws IOException {
        byte[] content = new byte[(int) Math.min(count, Math.max(size + 1, FIRST_READ_BYTES))];
        int length = 0;
        while (length < count) {
            if (length == content.length) {
                content = Arrays.copyOf(content, (int) Math.min(count, 2L * length));
            }
            // Java reads through a native buffer as large as the read, which the thread then keeps.
            int read = in.read(content, length, Math.min(content.length - length, MAX_READ_BYTES));
            if (read < 0) {
                break;
            }
            length += read;
        }
        return Arrays.copyOf(content, length);
    }

    private <T> Optional<T> open(String path, ContentReader<T> reader) throws IOException {
        Found found = find(path);
        if (found == null) {
            return Optional.empty();
        }
        if (!found.attributes().isRegularFile()) {
            throw new FileSystemException(path, null, "not a regular file");
        }
        // Not a channel: whoever interrupts a channel's reader waits for the read, which a hung driver never ends.
        try (InputStream in = Files.newInputStream(found.place(), NOFOLLOW_LINKS)) {
            return Optional.of(reader.read(found.place(), found.attributes().size(), in));
        } catch (NoSuchFileException goneMeanwhile) {
            return Optional.empty();
        } catch (AccessDeniedException denied) {
            throw denied(path);
        }
    }

    /** What a path leads to; null if it is absent. */
    private @Nullable Found find(String path) throws IOException {
        try {
            Path place = shortcut(path);
            if (place != null) {
                BasicFileAttributes own = Files.readAttributes(place, BasicFileAttributes.class, NOFOLLOW_LINKS);
                if (!own.isSymbolicLink()) {
                    return new Found(place, own);
                }
            }
        } catch (NoSuchFileException absent) {
            return null;
        } catch (FileSystemException failure) {
            // The walk meets it again, and names it by the host's path.
        }
        Path file = resolve(path);
        return attributesAt(file, path).map(found -> new Found(file, found)).orElse(null);
    }

    /** A witness must hear of every step. And {@code ..} may lead back out of a folder that is absent. */
    private @Nullable Path shortcut(String path) throws NoSuchFileException {
        return witness.equals(Witness.NONE) && !path.contains("..") ? folders.place(path) : null;
    }

    private Optional<BasicFileAttributes> attributesAt(Path file, String path) throws IOException {
        witness.asked(path);
        try {
            return Optional.of(Files.readAttributes(file, BasicFileAttributes.class));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (AccessDeniedException denied) {
            throw denied(path);
        } catch (FileSystemException failure) {
            if (Files.isDirectory(requireNonNullElse(file.getParent(), file))) {
                throw failure;
            }
            return Optional.empty(); // ENOTDIR: a file stands where a folder of the path would be.
        }
    }

    private static Path child(Path folder, String name, String path) throws FileSystemException {
        try {
            return folder.resolve(name);
        } catch (InvalidPathException invalid) {
            throw new FileSystemException(path, null, "not a valid path");
        }
    }

    private AccessDeniedException denied(String path) {
        witness.denied(path);
        return new AccessDeniedException(path, null, "permission denied; reading it needs root or CAP_DAC_READ_SEARCH");
    }

    interface NameVisitor {
        void visit(String name) throws IOException;
    }

    private interface ContentReader<T> {
        T read(Path file, long size, InputStream in) throws IOException;
    }

    private record Found(Path place, BasicFileAttributes attributes) {}
}

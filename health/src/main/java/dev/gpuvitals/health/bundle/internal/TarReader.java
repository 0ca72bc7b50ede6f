package dev.gpuvitals.health.bundle.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.input.internal.BulkInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.jspecify.annotations.Nullable;

/** Unpacks an archive from anyone into an empty folder. Links are made last, so nothing is written through one. */
public final class TarReader {
    public static final int MAX_ENTRIES = 50_000;
    public static final int MAX_BYTES = 256 << 20;
    public static final int MAX_DEPTH = 40;

    /** Long names and extended headers are read into memory. */
    private static final int MAX_HEADER_BYTES = 32 << 10;

    private static final int MAX_NAME_LENGTH = 1024;
    private static final int MAX_ALL_NAMES_LENGTH = 4 << 20;

    private final Path root;
    private final Map<String, String> links = new LinkedHashMap<>();
    private final Map<String, FileTime> folders = new HashMap<>();
    private long heldCharacters;
    private final boolean skipsSpecial;
    private int entries;

    private TarReader(Path root, boolean skipsSpecial) {
        this.root = root;
        this.skipsSpecial = skipsSpecial;
    }

    public static void unpack(InputStream tar, Path root) throws IOException {
        new TarReader(root, false).read(new Rationed(tar));
    }

    /** The same, but it leaves out the devices, pipes and hard links that a copy of a host's files has. */
    public static void unpackFiles(InputStream tar, Path root) throws IOException {
        new TarReader(root, true).read(new Rationed(tar));
    }

    /** The same for a zip file, which holds no links. */
    public static void unpackZip(InputStream packed, Path root) throws IOException {
        TarReader reader = new TarReader(root, false);
        ZipInputStream zip = new ZipInputStream(packed);
        Rationed content = new Rationed(zip);
        content.allow(MAX_BYTES);
        for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
            reader.add(new TarArchiveEntry(entry.getName().replace('\\', '/'), true), content);
            content.transferTo(OutputStream.nullOutputStream());
        }
    }

    private void read(Rationed in) throws IOException {
        try (TarArchiveInputStream tar = new TarArchiveInputStream(in, UTF_8.name())) {
            for (TarArchiveEntry entry = next(tar, in); entry != null; entry = next(tar, in)) {
                in.allow(MAX_BYTES);
                add(entry, tar);
            }
            in.allow(MAX_BYTES);
            in.transferTo(OutputStream.nullOutputStream()); // gzip verifies its checksum at the end.
        }
        for (Map.Entry<String, String> link : links.entrySet()) {
            Files.createSymbolicLink(root.resolve(link.getKey()), Path.of(link.getValue()));
        }
        for (Map.Entry<String, FileTime> folder : folders.entrySet()) {
            Files.setLastModifiedTime(root.resolve(folder.getKey()), folder.getValue());
        }
    }

    private static @Nullable TarArchiveEntry next(TarArchiveInputStream tar, Rationed in) throws IOException {
        in.allow(MAX_HEADER_BYTES);
        return tar.getNextEntry();
    }

    private void add(TarArchiveEntry entry, InputStream content) throws IOException {
        if (++entries > MAX_ENTRIES) {
            throw new IOException("it has more than the limit of " + MAX_ENTRIES + " entries");
        }
        String name = entry.getName();
        List<String> parts = List.of(name.split("/", -1));
        if (name.startsWith("/") || parts.contains("..")) {
            throw new IOException("an entry's name leads outside the archive");
        }
        heldCharacters += name.length() + entry.getLinkName().length();
        if (parts.size() > MAX_DEPTH || name.length() > MAX_NAME_LENGTH || heldCharacters > MAX_ALL_NAMES_LENGTH) {
            throw new IOException("its names are past the limits of " + MAX_DEPTH + " levels, " + MAX_NAME_LENGTH
                    + " characters each or " + (MAX_ALL_NAMES_LENGTH >> 20) + " MiB in all");
        }
        Path file = root.resolve(name).normalize();
        if (entry.isDirectory()) {
            makeFolder(file);
            folders.put(root.relativize(file).toString(), entry.getLastModifiedTime());
            return;
        }
        makeFolder(requireNonNull(file.getParent()));
        byte type = entry.getLinkFlag();
        if (entry.isSymbolicLink()) {
            links.put(name, entry.getLinkName());
        } else if ((type == TarConstants.LF_NORMAL || type == TarConstants.LF_OLDNORM) && !entry.isSparse()) {
            if (entry.getSize() > MAX_BYTES) {
                throw tooLarge();
            }
            Files.copy(content, file);
            boolean executable = (entry.getMode() & 0100) != 0;
            Files.setPosixFilePermissions(
                    file, PosixFilePermissions.fromString(executable ? "rwx------" : "rw-------"));
            Files.setLastModifiedTime(file, entry.getLastModifiedTime());
        } else if (!skipsSpecial || entry.isSparse()) {
            throw new IOException("it holds an entry that is not a plain file, a folder or a symbolic link");
        }
    }

    private void makeFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            makeFolder(requireNonNull(folder.getParent()));
            Files.createDirectory(folder);
            folders.put(root.relativize(folder).toString(), Files.getLastModifiedTime(folder));
            if (folders.size() > MAX_ENTRIES) {
                throw new IOException("it has more than the limit of " + MAX_ENTRIES + " folders");
            }
        }
    }

    private static IOException tooLarge() {
        return new IOException("it unpacks to more than the limit of " + (MAX_BYTES >> 20) + " MiB");
    }

    /** Limits the unpacked bytes, in all and for the next step. */
    private static final class Rationed extends BulkInput {
        private final InputStream in;
        private long total;
        private long allowed;

        Rationed(InputStream in) {
            this.in = in;
        }

        void allow(int bytes) {
            allowed = total + bytes;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = in.read(buffer, offset, length);
            total += Math.max(0, count);
            if (total > MAX_BYTES) {
                throw tooLarge();
            } else if (total > allowed) {
                throw new IOException("an entry's header is over the limit of " + (MAX_HEADER_BYTES >> 10) + " KiB");
            }
            return count;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}

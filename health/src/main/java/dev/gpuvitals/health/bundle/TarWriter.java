package dev.gpuvitals.health.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Writes entries as a tar.gz that any tar can unpack. */
final class TarWriter {
    private TarWriter() {}

    /** The entries must come in name order, which puts each folder before what it holds. */
    static void write(Path file, Map<String, Entry> entries) throws IOException {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || (Files.exists(file) && !Files.isRegularFile(file))) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new FileSystemException(file.toString(), null, "its folder is missing or cannot be written");
        }
        Path draft = Files.createTempFile(folder, ".gpu-vitals-bundle", ".part");
        try {
            try (OutputStream out = Files.newOutputStream(draft);
                    TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(out), UTF_8.name())) {
                tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
                tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
                for (Map.Entry<String, Entry> entry : entries.entrySet()) {
                    add(tar, entry.getKey(), entry.getValue());
                }
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void add(TarArchiveOutputStream tar, String name, Entry entry) throws IOException {
        TarArchiveEntry header = switch (entry.kind()) {
            case FILE -> new TarArchiveEntry(name);
            case FOLDER -> new TarArchiveEntry(name + "/");
            case LINK -> new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
        };
        header.setMode(entry.executable() || entry.kind() != Entry.Kind.FILE ? 0755 : 0644);
        header.setLastModifiedTime(FileTime.from(entry.modified()));
        if (entry.kind() == Entry.Kind.LINK) {
            header.setLinkName(new String(entry.content(), UTF_8));
        } else {
            header.setSize(entry.content().length);
        }
        tar.putArchiveEntry(header);
        if (entry.kind() == Entry.Kind.FILE) {
            tar.write(entry.content());
        }
        tar.closeArchiveEntry();
    }
}

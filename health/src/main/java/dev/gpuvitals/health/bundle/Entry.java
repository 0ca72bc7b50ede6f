package dev.gpuvitals.health.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.Optional;

/**
 * One member of a bundle. A file that was only looked at has no content, and sockets and devices become such files.
 *
 * @param content a file's bytes, or a link's target
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Entry(Kind kind, boolean executable, Instant modified, byte[] content) {

    static Entry file(Instant modified, byte[] content) {
        return new Entry(Kind.FILE, false, modified, content);
    }

    /** What is at a place now, without its content; empty if nothing can be seen there. */
    static Optional<Entry> of(Path file) {
        try {
            PosixFileAttributes found = Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
            Instant modified = found.lastModifiedTime().toInstant();
            if (found.isSymbolicLink()) {
                byte[] target = Files.readSymbolicLink(file).toString().getBytes(UTF_8);
                return Optional.of(new Entry(Kind.LINK, false, modified, target));
            }
            boolean executable = found.permissions().contains(PosixFilePermission.OWNER_EXECUTE);
            return Optional.of(
                    new Entry(found.isDirectory() ? Kind.FOLDER : Kind.FILE, executable, modified, new byte[0]));
        } catch (IOException absent) {
            return Optional.empty();
        }
    }

    Entry with(byte[] bytes) {
        return new Entry(Kind.FILE, executable, modified, bytes);
    }

    enum Kind {
        FILE,
        FOLDER,
        LINK
    }
}

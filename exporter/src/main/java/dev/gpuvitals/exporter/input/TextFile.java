package dev.gpuvitals.exporter.input;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.exporter.cli.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** A settings file, in whichever encoding an editor or a spreadsheet saved it. */
public final class TextFile {
    /** A ConfigMap, which is how such files usually arrive, holds no more. */
    public static final int MAX_BYTES = 1 << 20;

    private TextFile() {}

    /** The text, without a byte order mark. Throws {@link UsageException} naming the file. */
    public static String read(Path file) {
        if (Files.isDirectory(file)) {
            throw new UsageException(file + ": is a folder, not a file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new UsageException(file + ": larger than the limit of 1 MiB");
            }
            String text = decode(bytes);
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (NoSuchFileException e) {
            throw new UsageException(file + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new UsageException(file + ": permission denied", e);
        } catch (IOException e) {
            throw new UsageException(file + ": " + e.getMessage(), e);
        }
    }

    /**
     * A value that changes when the file is written, replaced or removed. It follows symlinks, so it also changes when
     * the kubelet swaps a ConfigMap's {@code ..data} link. It is empty for all but regular files: a pipe can be read
     * only once.
     */
    public static String stamp(Path file) {
        try {
            if (Files.isRegularFile(file)) {
                BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
                return now.fileKey() + " " + now.size() + " "
                        + now.lastModifiedTime().toMillis();
            }
            return "";
        } catch (IOException removedMeanwhile) {
            return "";
        }
    }

    private static String decode(byte[] bytes) {
        if (bytes.length >= 2) {
            int first = bytes[0] & 0xff;
            int second = bytes[1] & 0xff;
            if ((first == 0xff && second == 0xfe) || (first != 0 && second == 0)) {
                return new String(bytes, UTF_16LE);
            }
            if ((first == 0xfe && second == 0xff) || (first == 0 && second != 0)) {
                return new String(bytes, UTF_16BE);
            }
        }
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException notUtf8) {
            boolean marked = bytes.length > 2 && bytes[0] == (byte) 0xef && bytes[1] == (byte) 0xbb;
            return new String(bytes, marked ? UTF_8 : Charset.forName("windows-1252"));
        }
    }
}

package dev.gpuvitals.health.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A name for a unix socket that fits {@code sun_path}: its own, or one through a temporary symlink to its folder. */
public final class ShortPath implements AutoCloseable {
    /** {@code sun_path} holds 108 bytes, of which the JDK uses 106. */
    private static final int MAX_BYTES = 106;

    private static final String LINK = "d";

    private final Path path;
    private final Optional<Path> temporary;

    private ShortPath(Path path, Optional<Path> temporary) {
        this.path = path;
        this.temporary = temporary;
    }

    public static ShortPath to(Path socket) throws IOException {
        if (socket.toString().getBytes(UTF_8).length <= MAX_BYTES) {
            return new ShortPath(socket, Optional.empty());
        }
        Path temporary = Files.createTempDirectory("gpu-vitals");
        Path link = Files.createSymbolicLink(
                temporary.resolve(LINK), socket.toAbsolutePath().resolveSibling("."));
        return new ShortPath(link.resolve(socket.getName(socket.getNameCount() - 1)), Optional.of(temporary));
    }

    /** To bind or connect to, until this is closed. */
    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        if (temporary.isPresent()) {
            Files.deleteIfExists(temporary.get().resolve(LINK));
            Files.deleteIfExists(temporary.get());
        }
    }
}

package dev.gpuvitals.health.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Is told of everything that a {@link HostRoot} looks at, on the thread that looks. */
public interface Witness {
    Witness NONE = new Witness() {};

    /** A host path is about to be examined. Throwing makes it unreadable. */
    default void asked(String path) throws IOException {}

    /** A file, folder or link on the way to a path, or at its end. It need not exist. */
    default void passed(Path file) {}

    default void listed(Path folder, List<String> names) {}

    /** Some or all of a file's content, read by this host path. */
    default void read(String path, Path file, byte[] content) {}

    default void denied(String path) {}
}

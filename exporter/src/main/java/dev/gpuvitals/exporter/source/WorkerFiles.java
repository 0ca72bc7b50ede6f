package dev.gpuvitals.exporter.source;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a worker's command good while packages are upgraded under the running agent. Any Java will do for a worker, but
 * only the agent's own jars will, since the pipe between them has no version. So the jars are held open, and one that
 * has been replaced or removed is copied back out. Any thread may call it.
 */
final class WorkerFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerFiles.class);

    private final ProcessBuilder usual;
    private final ClassArchive archive = ClassArchive.ofThisJvm();
    private final Map<String, Jar> jars = new HashMap<>();

    WorkerFiles(ProcessBuilder usual) {
        this.usual = usual;
        for (String entry : classPath(usual.command())) {
            try {
                if (Files.isRegularFile(Path.of(entry))) {
                    jars.put(entry, new Jar(Path.of(entry)));
                }
            } catch (IOException unreadable) {
                LOG.debug("Cannot hold {} open", entry, unreadable); // The worker's start reports it.
            }
        }
    }

    /** The command for the next worker, which the caller may change. */
    synchronized ProcessBuilder command() throws IOException {
        List<String> words = new ArrayList<>(usual.command());
        List<String> classPath = new ArrayList<>();
        for (String entry : classPath(words)) {
            Jar jar = jars.get(entry);
            classPath.add(jar == null ? entry : jar.asAtStart().toString());
        }
        words.set(words.indexOf("-cp") + 1, String.join(":", classPath));
        archive.offerTo(words);
        words.set(0, java(words.get(0)));
        ProcessBuilder builder = new ProcessBuilder(words).directory(usual.directory());
        builder.environment().clear();
        builder.environment().putAll(usual.environment());
        return builder;
    }

    /** Some packages name Java's folder after its version, so an update removes it. The launcher's order then holds. */
    private String java(String own) {
        if (Files.isExecutable(Path.of(own))) {
            return own;
        }
        String home = usual.environment().getOrDefault("JAVA_HOME", "");
        return !home.isEmpty() && Files.isExecutable(Path.of(home, "bin", "java")) ? home + "/bin/java" : "java";
    }

    private static List<String> classPath(List<String> command) {
        return List.of(command.get(command.indexOf("-cp") + 1).split(":", -1));
    }

    @Override
    public synchronized void close() {
        for (Jar jar : jars.values()) {
            try {
                jar.close();
            } catch (IOException failure) {
                LOG.debug("Cannot let go of {}", jar.path, failure);
            }
        }
    }

    private static final class Jar {
        private final Path path;
        private final FileChannel content;
        private final @Nullable Object identity;
        private @Nullable Path copy;

        Jar(Path path) throws IOException {
            this.path = path;
            identity = identity(path);
            content = FileChannel.open(path);
        }

        /** A copy is made anew for each worker, since old files are swept from the temporary folder. */
        Path asAtStart() throws IOException {
            removeCopy();
            if (Files.exists(path) && Objects.equals(identity, identity(path))) {
                return path;
            }
            Path fresh = Files.createTempFile("gpu-vitals-worker", ".jar");
            copy = fresh;
            try (OutputStream out = Files.newOutputStream(fresh)) {
                Channels.newInputStream(content.position(0)).transferTo(out);
            }
            return fresh;
        }

        void close() throws IOException {
            removeCopy();
            content.close();
        }

        private void removeCopy() throws IOException {
            if (copy != null) {
                Files.deleteIfExists(copy);
                copy = null;
            }
        }

        private static @Nullable Object identity(Path file) throws IOException {
            return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
        }
    }
}

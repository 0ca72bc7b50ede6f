package dev.gpuvitals.exporter.archive.internal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code gpu-vitals archive-classes}. */
@Command(
        description = {
            "Prepares this installation to start sooner.",
            "Run it again after an update of Java or gpu-vitals. The .deb and the image need no help."
        })
public final class ArchiveCommand implements Callable<Integer> {
    @Option(names = "--if-missing", description = "Do nothing if an archive fits this Java and these jars.")
    private boolean ifMissing;

    @Override
    public Integer call() throws InterruptedException {
        String named = System.getProperty("gpuvitals.archive");
        if (named == null) {
            throw new UsageException("archive-classes must be run through bin/gpu-vitals");
        }
        Path archive = Path.of(named);
        Path lib = requireNonNull(archive.getParent());
        if (ifMissing && Files.exists(archive)) {
            return 0;
        }
        if (!Files.isWritable(lib)) {
            throw new UsageException("cannot write to " + lib + "; run this as the folder's owner");
        }
        System.err.println("gpu-vitals: archiving classes for a faster start; this takes some seconds");
        try (Rehearsal rehearsal = new Rehearsal(lib.resolveSibling("bin/gpu-vitals"), new Runner())) {
            Path made = rehearsal.dump(ClassList.of(rehearsal.worker(), rehearsal.agent(), lib));
            // The launcher takes an archive only if its name ends in its size.
            install(made, Path.of(named.substring(0, named.lastIndexOf('-') + 1) + Files.size(made) + ".jsa"), lib);
        } catch (IOException failure) {
            throw new UsageException("no class archive was made, which costs only speed: " + failure, failure);
        }
        return 0;
    }

    /** Renames it into place, since a running agent has the old one mapped. */
    private static void install(Path made, Path archive, Path lib) throws IOException {
        Path draft = Files.createTempFile(lib, "classes-", ".new");
        try {
            try (FileChannel out = FileChannel.open(draft, WRITE)) {
                Files.copy(made, Channels.newOutputStream(out));
                out.force(true);
            }
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("r--r--r--"));
            Files.move(draft, archive, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        try (DirectoryStream<Path> all = Files.newDirectoryStream(lib, "classes-*.jsa")) {
            for (Path other : all) {
                if (!other.equals(archive)) {
                    Files.deleteIfExists(other);
                }
            }
        }
    }
}

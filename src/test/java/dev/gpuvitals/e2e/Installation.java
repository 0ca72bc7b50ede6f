package dev.gpuvitals.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;

/** What the tests of the packages share. */
final class Installation {
    private Installation() {}

    /** The built program's folder. */
    static Path home() {
        return Path.of(System.getProperty("gpuvitals.home")).toAbsolutePath().normalize();
    }

    /** The newest package that matches, from beside the program. Outside CI, a quick build skips the test. */
    static Path built(String glob) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(home().getParent(), glob)) {
            Optional<Path> newest = StreamSupport.stream(files.spliterator(), false)
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()));
            assumeTrue(newest.isPresent() || "true".equals(System.getenv("CI")), "-Dquick makes no " + glob);
            return newest.orElseThrow(() -> new AssertionError("The build made no " + glob));
        }
    }

    /** Runs an installed launcher from the root folder, so that nothing can be found through the checkout. */
    static ProcessBuilder command(Path launcher, Object... arguments) {
        return Agent.command()
                .command(ChildProcess.command(launcher, List.of(arguments)).command())
                .directory(launcher.getRoot().toFile());
    }

    /** Writes a shell script that stands in for a program. */
    static void standIn(Path file, String script) throws IOException {
        Files.createDirectories(file.getParent());
        Files.deleteIfExists(file);
        Files.writeString(file, "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}

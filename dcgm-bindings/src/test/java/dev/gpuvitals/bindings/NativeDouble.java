package dev.gpuvitals.bindings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Compiles a C file of {@code src/test/native} into a shared library. */
public final class NativeDouble {
    private NativeDouble() {}

    /** Builds {@code folder/soname}, and returns its path. */
    public static Path build(Path folder, String soname, String source, String... flags) {
        Path library = folder.resolve(soname);
        List<String> command = new ArrayList<>(List.of("gcc", "-shared", "-fPIC", "-pthread", "-Wall", "-Werror"));
        command.addAll(List.of(
                "-Wl,-soname," + soname, "-o", library.toString(), find(source).toString()));
        command.addAll(List.of(flags));
        try {
            Files.createDirectories(folder);
            Process gcc = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
            if (gcc.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("gcc failed on " + source + ":\n" + output);
            }
            return library;
        } catch (IOException failure) {
            throw new UncheckedIOException("the tests need gcc to build " + source, failure);
        }
    }

    private static Path find(String source) {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            Path file = folder.resolve("src/test/native").resolve(source);
            if (Files.exists(file)) {
                return file;
            }
        }
        throw new IllegalStateException("no src/test/native/" + source + " above the working directory");
    }
}

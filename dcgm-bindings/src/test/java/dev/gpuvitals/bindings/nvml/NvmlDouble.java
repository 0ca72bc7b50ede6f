package dev.gpuvitals.bindings.nvml;

import dev.gpuvitals.bindings.NativeDouble;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A build of {@code nvml_double.c}, whose opening comment lists the control lines. */
public record NvmlDouble(Path folder) {
    private static final String NAME = "libnvidia-ml.so.1";

    public static NvmlDouble build(Path folder, String... flags) {
        NativeDouble.build(folder, NAME, "nvml_double.c", flags);
        return new NvmlDouble(folder);
    }

    /** The library for contract tests: the real one that {@code GPU_VITALS_TEST_LIBNVML} names, or else a double. */
    public static String realOrBuilt(Path folder) {
        String real = System.getenv("GPU_VITALS_TEST_LIBNVML");
        return real == null || real.isEmpty() ? build(folder).path() : real;
    }

    public String path() {
        return folder.resolve(NAME).toString();
    }

    /** Replaces all control lines at once, and empties the trace. */
    public void control(String... lines) {
        try {
            Files.write(folder.resolve("nvml.trace"), List.of());
            Path next = Files.write(folder.resolve("nvml.next"), List.of(lines));
            Files.move(next, folder.resolve("nvml.control"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The functions called on a GPU since tracing was turned on. */
    public List<String> calls(int gpu) {
        try {
            return Files.readAllLines(folder.resolve("nvml.trace")).stream()
                    .filter(line -> line.startsWith(gpu + " "))
                    .map(line -> line.substring(line.indexOf(' ') + 1))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

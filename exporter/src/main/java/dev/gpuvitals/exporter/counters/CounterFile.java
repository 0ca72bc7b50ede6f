package dev.gpuvitals.exporter.counters;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.gpuvitals.exporter.input.TextFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** A counters file on disk. */
public record CounterFile(Path path) implements CounterSource {
    public static final Path DEFAULT = Path.of("/etc/dcgm-exporter/default-counters.csv");

    /** dcgm-exporter's image holds the default list at both, and the GPU Operator names the second. */
    private static final Set<Path> SHIPPED = Set.of(DEFAULT, DEFAULT.resolveSibling("dcp-metrics-included.csv"));

    @Override
    public CounterList read() {
        if (SHIPPED.contains(path.normalize()) && !Files.exists(path, NOFOLLOW_LINKS)) {
            return CounterList.defaults();
        }
        return CounterList.parse(path.toString(), TextFile.read(path));
    }

    @Override
    public String stamp() {
        return TextFile.stamp(path);
    }
}

package dev.gpuvitals.exporter.archive.internal;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Says what goes into the archive. All of it takes memory, so it is only what a deployed agent and its worker load. */
final class ClassList {
    /** A rehearsal opens no driver, so it misses most of the packages that run behind one. */
    private static final Pattern BEHIND_THE_DRIVER =
            Pattern.compile("dev/gpuvitals/(bindings|exporter/(worker|source|pipe|sample))/[\\w/$]+\\.class");

    private static final Pattern ONLY_IN_THE_DEMO =
            Pattern.compile("dev/gpuvitals/(exporter/demo/|exporter/agent/DemoMachine|health/simulated/)| source: ");

    /** Each JVM numbers its classes, and the numbers of two would clash. */
    private static final Pattern NUMBER = Pattern.compile(" id: \\d+$");

    private ClassList() {}

    /** The worker's come first and together, so that it changes few pages of the archive. */
    static List<String> of(List<String> worker, List<String> agent, Path lib) throws IOException {
        return Stream.of(worker, behindTheDriver(lib), agent)
                .flatMap(List::stream)
                .filter(line -> !ONLY_IN_THE_DEMO.matcher(line).find())
                .map(line -> NUMBER.matcher(line).replaceFirst(""))
                .distinct()
                .toList();
    }

    private static List<String> behindTheDriver(Path lib) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(lib, "{dcgm-bindings,exporter}-*.jar")) {
            for (Path jar : jars) {
                try (ZipFile zip = new ZipFile(jar.toFile())) {
                    zip.stream()
                            .map(ZipEntry::getName)
                            .filter(BEHIND_THE_DRIVER.asMatchPredicate())
                            .forEach(name -> names.add(name.substring(0, name.lastIndexOf('.'))));
                }
            }
        }
        return names;
    }
}

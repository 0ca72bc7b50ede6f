package dev.gpuvitals.health.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Jazzer's way into a {@link FuzzSuite}. Jazzer dictates the static methods. */
public final class FuzzDriver {
    private static FuzzTarget target;

    private FuzzDriver() {}

    /** Takes a corpus folder and suites' class names. Writes each target's seeds, and prints its suite and name. */
    public static void main(String[] arguments) throws Exception {
        for (String suite : List.of(arguments).subList(1, arguments.length)) {
            for (FuzzTarget each : targets(suite)) {
                Path corpus = Files.createDirectories(Path.of(arguments[0], each.name()));
                for (int i = 0; i < each.seeds().size(); i++) {
                    Files.write(corpus.resolve("seed-" + i), each.seeds().get(i));
                }
                System.out.println(suite + " " + each.name());
            }
        }
    }

    /** Takes a suite's class name and a target's name. */
    public static void fuzzerInitialize(String[] arguments) throws Exception {
        target = targets(arguments[0]).stream()
                .filter(each -> each.name().equals(arguments[1]))
                .findFirst()
                .orElseThrow();
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        target.check().accept(input);
    }

    private static List<FuzzTarget> targets(String suite) throws Exception {
        var constructor = Class.forName(suite).asSubclass(FuzzSuite.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance().targets(Files.createTempDirectory("fuzz"));
    }
}

package dev.gpuvitals.health.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A root with a witness walks every path, so it says what a root that remembers folders must answer. */
class KnownFoldersTest {
    private static final List<String> PATHS =
            List.of("a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/b/a", "b/a/b", "b/a/a");

    @Test
    void answersAsTheWalkDoesWhileTheTreeChanges(@TempDir Path folder) throws IOException {
        Path root = Files.createDirectory(folder.resolve("root"));
        Files.createDirectories(folder.resolve("a/a"));
        Files.writeString(folder.resolve("a/b"), "outside");
        Files.writeString(folder.resolve("a/a/a"), "outside");
        List<String> targets =
                List.of("a", "b", "../a", "../b", "../../a", "../../../a", "/a", "/b/a", folder + "/a", ".");
        HostRoot remembering = new HostRoot(root);
        HostRoot walking = new HostRoot(root, new Witness() {});
        Random random = new Random(17);
        for (int round = 0; round < 250; round++) {
            Path place = root.resolve(PATHS.get(random.nextInt(PATHS.size())));
            if (Files.isDirectory(place.getParent())
                    && place.getParent().toRealPath().startsWith(root.toRealPath())) {
                remove(place);
                switch (random.nextInt(6)) {
                    case 0, 1 -> Files.createDirectory(place);
                    case 2 -> Files.writeString(place, "round " + round);
                    case 3, 4 -> Files.createSymbolicLink(place, Path.of(targets.get(random.nextInt(targets.size()))));
                    default -> {}
                }
            }
            for (String path : PATHS) {
                assertThat(answers(remembering, "/" + path))
                        .as("%s in round %d", path, round)
                        .isEqualTo(answers(walking, "/" + path));
            }
        }
    }

    private static List<Object> answers(HostRoot host, String path) {
        return List.of(
                answer(() -> host.text(path)),
                answer(() -> host.list(path)),
                answer(() -> host.exists(path)),
                answer(() -> host.linkTarget(path)));
    }

    private static Object answer(Callable<Object> question) {
        try {
            return question.call();
        } catch (Exception refused) {
            return refused.toString();
        }
    }

    private static void remove(Path place) throws IOException {
        if (Files.isSymbolicLink(place) || Files.exists(place)) {
            try (Stream<Path> files = Files.walk(place)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}

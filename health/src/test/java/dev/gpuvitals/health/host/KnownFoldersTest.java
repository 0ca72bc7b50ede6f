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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A root with a witness walks every path, so it says what a root that remembers folders must answer. */
class KnownFoldersTest {
    private static final List<String> PATHS =
            List.of("a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/b/a", "b/a/b", "b/a/a");

    @ParameterizedTest
    @ValueSource(strings = {"", "sys/"})
    void answersAsTheWalkDoesWhileTheTreeChanges(String top, @TempDir Path folder) throws IOException {
        Path root = folder.resolve("root");
        Files.createDirectories(root.resolve(top));
        Files.createDirectories(folder.resolve("a/a"));
        Files.writeString(folder.resolve("a/b"), "outside");
        Files.writeString(folder.resolve("a/a/a"), "outside");
        List<String> targets =
                List.of("a", "b", "../a", "../b", "../../a", "../../../a", "/a", "/b/a", folder + "/a", ".");
        HostRoot remembering = new HostRoot(root);
        HostRoot walking = new HostRoot(root, new Witness() {});
        Random random = new Random(17);
        for (int round = 0; round < 250; round++) {
            Path place = root.resolve(top + PATHS.get(random.nextInt(PATHS.size())));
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
                assertThat(answers(remembering, "/" + top + path))
                        .as("%s in round %d", path, round)
                        .isEqualTo(answers(walking, "/" + top + path));
            }
        }
    }

    @Test
    void aFolderThatLeftTheRootIsNotReachedByALinkInItsPlace(@TempDir Path folder) throws IOException {
        Path root = folder.resolve("root");
        Files.writeString(Files.createDirectories(root.resolve("a")).resolve("file"), "text");
        Files.createSymbolicLink(root.resolve("b"), Path.of("a"));
        HostRoot host = new HostRoot(root);
        assertThat(host.text("/a/file")).contains("text");
        assertThat(host.text("/b/file")).contains("text");

        Files.createSymbolicLink(root.resolve("a"), Files.move(root.resolve("a"), folder.resolve("outside")));

        assertThat(host.text("/a/file")).isEmpty();
        assertThat(host.text("/b/file")).isEmpty();
    }

    @Test
    void aPathOfVeryManyNamesIsWalked(@TempDir Path root) throws IOException {
        assertThat(new HostRoot(root).exists("/a".repeat(15_000))).isFalse();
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

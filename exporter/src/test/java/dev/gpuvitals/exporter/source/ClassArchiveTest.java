package dev.gpuvitals.exporter.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassArchiveTest {
    private static final List<String> PLAIN = List.of("java", "-cp", "few.jar", "Main");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"a.jar", "classes.jsa"})
    void aWorkerSharesItUntilAnUpdateChangesAFile(String updated) throws IOException {
        Path file = Files.writeString(folder.resolve("classes.jsa"), "old");
        String jars = Files.writeString(folder.resolve("a.jar"), "old") + ":" + folder.resolve("b.jar");
        ClassArchive archive = new ClassArchive(file.toString(), jars);
        assertThat(offered(archive)).containsExactly("java", "-XX:SharedArchiveFile=" + file, "-cp", jars, "Main");

        Files.writeString(folder.resolve(updated), "a newer one");
        assertThat(offered(archive)).isEqualTo(PLAIN);
        Files.delete(folder.resolve(updated));
        assertThat(offered(archive)).isEqualTo(PLAIN);
    }

    private static List<String> offered(ClassArchive archive) {
        List<String> command = new ArrayList<>(PLAIN);
        archive.offerTo(command);
        return command;
    }
}

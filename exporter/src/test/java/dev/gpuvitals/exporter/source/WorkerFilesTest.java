package dev.gpuvitals.exporter.source;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkerFilesTest {
    @TempDir
    Path folder;

    @Test
    void aWorkerGetsTheAgentsOwnJarsAfterAnUpgrade() throws IOException {
        Path replaced = Files.writeString(folder.resolve("a.jar"), "old a");
        Path removed = Files.writeString(folder.resolve("b-1.0.jar"), "old b");
        Path kept = Files.writeString(folder.resolve("c.jar"), "c");
        List<Path> jars;
        try (WorkerFiles files =
                new WorkerFiles(new ProcessBuilder("java", "-cp", replaced + ":" + removed + ":" + kept))) {
            assertThat(classPath(files)).containsExactly(replaced, removed, kept);
            Files.move(Files.writeString(folder.resolve("a.new"), "new a"), replaced, ATOMIC_MOVE);
            Files.delete(removed);

            Files.delete(classPath(files).get(0)); // As a sweep of the temporary folder would.
            jars = classPath(files);

            assertThat(jars.get(0)).hasContent("old a");
            assertThat(jars.get(1)).hasContent("old b");
            assertThat(jars.get(2)).isEqualTo(kept);
        }
        assertThat(jars.get(0)).doesNotExist();
    }

    @Test
    void whenItsJavaIsRemovedItTakesTheOneThatTheLauncherWould() throws IOException {
        ProcessBuilder usual = new ProcessBuilder(folder + "/java-17.0.9/bin/java", "-cp", "");
        try (WorkerFiles files = new WorkerFiles(usual)) {
            usual.environment().put("JAVA_HOME", System.getProperty("java.home"));
            assertThat(files.command().command()).startsWith(System.getProperty("java.home") + "/bin/java");
            usual.environment().put("JAVA_HOME", folder + "/java-17.0.9");
            assertThat(files.command().command()).startsWith("java");
        }
    }

    private static List<Path> classPath(WorkerFiles files) throws IOException {
        return Stream.of(files.command().command().get(2).split(":"))
                .map(Path::of)
                .toList();
    }
}

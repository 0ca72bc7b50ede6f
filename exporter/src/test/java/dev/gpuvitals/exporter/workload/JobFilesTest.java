package dev.gpuvitals.exporter.workload;

import static dev.gpuvitals.exporter.workload.Scene.FIRST;
import static dev.gpuvitals.exporter.workload.Scene.RIGHT;
import static dev.gpuvitals.exporter.workload.Scene.SECOND;
import static dev.gpuvitals.exporter.workload.Scene.SPLIT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobFilesTest {
    @TempDir
    Path root;

    @Test
    void readsFilesAsScriptsAndEditorsWriteThem() throws IOException {
        Scene scene = new Scene(root);
        scene.write("jobs/0", "\uFEFF 12 \r\n\n13\n12");
        scene.write("jobs/1", "");
        scene.write("jobs/1.tmp", "14");
        scene.write("jobs/2.2", "15\n");

        WorkloadMap map = scene.map();

        assertThat(map.labelSets(FIRST)).hasToString("[{hpc_job=12}, {hpc_job=13}]");
        assertThat(map.labelSets(SECOND)).isEmpty();
        assertThat(map.labelSets(RIGHT)).hasToString("[{hpc_job=15}]");
        assertThat(map.holders(SPLIT)).extracting(Holder::name).containsExactly("15");
        assertThat(scene.status().error()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "4097, 1, '/jobs/0: larger than the limit of 4096 bytes'",
        "257, 1, '/jobs/0:1: longer than the limit of 256 bytes'",
        "3, 65, '/jobs/0: more than the limit of 64 jobs'"
    })
    void aFilePastALimitCostsOnlyItsOwnJobs(int width, int lines, String error) throws IOException {
        Scene scene = new Scene(root);
        scene.write(
                "jobs/0",
                IntStream.range(0, lines)
                        .mapToObj(i -> "x".repeat(width - 1) + i)
                        .collect(Collectors.joining("\n")));
        scene.write("jobs/1", "x".repeat(256));

        assertThat(scene.map().holders(FIRST)).isEmpty();
        assertThat(scene.map().holders(SECOND)).hasSize(1);
        assertThat(scene.status().error()).contains(error);
    }

    @Test
    void aLinkCannotPublishAnotherFile() throws IOException {
        Scene scene = new Scene(root);
        scene.write("private", "secret");
        Files.createDirectories(root.resolve("jobs/1"));
        Files.createSymbolicLink(root.resolve("jobs/0"), Path.of("/private"));

        assertThat(scene.map()).isEqualTo(WorkloadMap.EMPTY);
        assertThat(scene.status().error()).contains("/jobs/0: a job file must not be a symbolic link");
    }

    @Test
    void aJobEndsWithItsFile() throws IOException {
        Scene scene = new Scene(root);
        Path file = scene.write("jobs/0", "12");
        assertThat(scene.map().holders(FIRST)).hasSize(1);

        Files.delete(file);

        assertThat(scene.map()).isEqualTo(WorkloadMap.EMPTY);
    }
}

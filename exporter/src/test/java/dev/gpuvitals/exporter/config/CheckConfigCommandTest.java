package dev.gpuvitals.exporter.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CheckConfigCommandTest {
    @TempDir
    Path folder;

    private final StringWriter said = new StringWriter();

    private int check(String... words) {
        PrintWriter out = new PrintWriter(said, true);
        CommandLine line = new CommandLine(new CheckConfigCommand()).setOut(out).setErr(out);
        return line.execute(Arguments.prepare(line, List.of(words), Map.of()));
    }

    private String file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }

    @Test
    void listsWhatWouldBeServed() {
        assertThat(check("--strict", "-k")).isZero();
        assertThat(said.toString())
                .contains("26 from the built-in list", "gauge   DCGM_FI_DEV_GPU_TEMP\n")
                .endsWith("OK\n");
    }

    @Test
    void warningsFailOnlyAStrictCheck() throws IOException {
        String twice = file("c.csv", "dcgm_fb_used,gauge\ndcgm_fb_used,gauge");

        assertThat(check("-f", twice)).isZero();
        assertThat(check("-f", twice, "--strict")).isOne();
        assertThat(said.toString()).contains("warning: " + twice + ":2: dcgm_fb_used is already listed");
    }

    @Test
    void readsEveryFileAndTheHealthFlags() throws IOException {
        assertThat(check("-f", file("c.csv", "dcgm_nope,gauge"))).isOne();
        assertThat(check("--web-config-file", file("w.yml", "tls: {}"))).isOne();
        assertThat(check("--disable-checks", "nonsense")).isNotZero();
        assertThat(said.toString()).contains("c.csv:1: unknown field", "w.yml:1: tls: unknown key", "nonsense");
    }
}

package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Lints every shell script and JavaScript file that Git does not ignore, so that a new one needs no listing. */
class ScriptLintTest {
    private static final Path ESLINT = Path.of("src/test/eslint");

    @Test
    void shellScriptsPassShellCheck() {
        // mvnw is Apache's, as it was generated.
        List<String> scripts = filesWith("^(#!.*[/ ](ba)?sh\\b|# shellcheck shell=)", ":!mvnw", ":!*.md", ":!*.java");
        assertThat(scripts).contains("bin/gpu-vitals", "exporter/src/main/deb/postinst", "scripts/common.sh");

        run(TestServers.require("shellcheck"), "--external-sources", scripts);
    }

    @Test
    void javaScriptPassesEslint() {
        List<String> sources = filesWith(".", "*.js");
        assertThat(sources)
                .contains("dashboards/generator/generate.js")
                .anyMatch(file -> file.endsWith("page/main.js"));

        run(TestServers.require("npm"), "ci", "--prefix", ESLINT, "--prefer-offline", "--ignore-scripts", "--no-audit");
        run(
                TestServers.require("node"),
                ESLINT.resolve("node_modules/eslint/bin/eslint.js"),
                "--config=" + ESLINT.resolve("eslint.config.js"),
                "--max-warnings=0",
                sources);
    }

    private static List<String> filesWith(String pattern, String... paths) {
        return run("git", "grep", "--no-index", "--exclude-standard", "-l", "-E", pattern, "--", List.of(paths))
                .lines()
                .toList();
    }

    private static String run(Object... command) {
        return ChildProcess.run(ChildProcess.command(command)
                        .directory(TestServers.checkout().toFile()))
                .orFail();
    }
}

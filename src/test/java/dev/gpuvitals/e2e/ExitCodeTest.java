package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands in a shell, with closed streams, full disks and odd locales. Only a verdict exits 0, 1 or 2. */
class ExitCodeTest {
    @TempDir
    Path folder;

    @BeforeEach
    void writeALog() throws IOException {
        Files.writeString(
                folder.resolve("log"), "[ 12.5] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "explain log >/dev/full",
                "explain log -o json >/dev/full",
                "explain log >&-",
                "doctor --offline host >/dev/full",
                "incidents --state-dir . >/dev/full",
                "check-config >/dev/full",
                "--help >/dev/full"
            })
    void aReportThatIsLostIsNoVerdict(String words) {
        SimulatedHost.at(folder.resolve("host")).build();
        ChildProcess.Result result = shell("gpu-vitals " + words);

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.output()).endsWith("gpu-vitals: cannot write to standard output\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GPU_VITALS_JAVA_OPTIONS=-Xmx1k gpu-vitals explain log",
                "JAVA_TOOL_OPTIONS=-XX:+UseG1GC gpu-vitals doctor --offline .",
                "ulimit -v 100000; gpu-vitals explain log",
                "JAVA_HOME=/nowhere gpu-vitals explain log 2>/dev/full",
                "mkdir bin; cp \"$(command -v gpu-vitals)\" bin; bin/gpu-vitals explain log"
            })
    void aJavaThatCannotStartIsNoVerdict(String line) {
        assertThat(shell(line).exitCode()).isEqualTo(3);
    }

    @Test
    void aClosedInputIsRefusedOnlyWhenItIsRead() {
        assertThat(shell("gpu-vitals explain - <&-"))
                .isEqualTo(new ChildProcess.Result(3, "gpu-vitals: cannot read '-': Bad file descriptor\n"));
        assertThat(shell("gpu-vitals explain log <&- 2>&-").exitCode()).isEqualTo(2);
    }

    @Test
    void anEndlessLogIsReadOnlyUntilTheOutputCloses() {
        assertThat(shell("yes \"$(cat log)\" | { gpu-vitals explain - -o json; echo \"exit $?\" >&2; } | head -n 3")
                        .output())
                .contains("\"kind\"")
                .endsWith("exit 3\n");
    }

    /** The reader leaves once more of the log has been taken than a pipe holds. */
    @Test
    void aTextReportThatNobodyWaitsForEndsTheReadingToo() {
        String script = """
                mkfifo begun
                { yes | head -c 1000000; echo >begun; yes; } | { gpu-vitals explain -; echo "exit $?" >&2; } | cat begun
                """;

        assertThat(shell(script).output())
                .contains("cannot write to standard output")
                .endsWith("exit 3\n");
    }

    @Test
    void aReaderOfTheFirstLineStillGetsTheVerdictsCode() {
        assertThat(shell("{ gpu-vitals explain log; echo \"exit $?\" >&2; } | head -n 1")
                        .output())
                .contains("UNHEALTHY", "exit 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"LC_ALL=C", "LC_ALL=POSIX", "LC_ALL=xx_XX.UTF-8"})
    void aFileNameMayBeInAnyLanguage(String locale) {
        SimulatedHost.at(folder.resolve("host")).build();
        String script = """
                name=$(printf 'n\\303\\251-\\346\\227\\245'); trap 'rm -f "$name"*' EXIT; cp log "$name"
                gpu-vitals explain "$name" | head -n 1
                gpu-vitals doctor --offline host --bundle "$name.tar.gz" >/dev/null; ls "$name.tar.gz"
                """;

        assertThat(shell("export " + locale + "\n" + script).orFail())
                .contains("UNHEALTHY: GpuFallenOffBus", "Saved the evidence in né-日.tar.gz");
    }

    private ChildProcess.Result shell(String script) {
        ProcessBuilder command = Agent.command().command("sh", "-c", script).directory(folder.toFile());
        command.environment().put("PATH", Installation.home().resolve("bin") + ":" + System.getenv("PATH"));
        return ChildProcess.run(command);
    }
}

package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "--source=demo --adress=:1, --adress",
        "--source=demo --address=127.0.0.1:99999, --address",
        "--source=demo --demo-fault=fire, --demo-fault",
        "serv, unknown command",
        "resume --state-dir=nowhere, no agent answers",
        "clear GpuXidEror, did you mean GpuXidError",
    })
    void aMistakeGetsOneLine(String arguments, String words) {
        assertRefused(Agent.run((Object[]) arguments.split(" ")), words);
    }

    @Test
    void aPortInUseGetsOneLine() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            assertRefused(Agent.run("--source=demo", "--address=" + address), address);
        }
    }

    @Test
    void theLauncherWorksThroughASymlinkFromAnyFolder() throws IOException {
        ProcessBuilder command = Agent.command("--help");
        Path link = Files.createSymbolicLink(
                folder.resolve("a link"), Path.of(command.command().get(0)).toAbsolutePath());
        command.command(link.toString(), "--help");
        assertThat(ChildProcess.run(command.directory(folder.toFile())).orFail())
                .contains("--source", "doctor", "resume");
    }

    private static void assertRefused(ChildProcess.Result result, String words) {
        assertThat(result.exitCode()).isNotZero();
        assertThat(result.output()).hasLineCount(1).startsWith("gpu-vitals: ").contains(words);
    }
}

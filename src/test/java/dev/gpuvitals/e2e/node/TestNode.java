package dev.gpuvitals.e2e.node;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.awaitility.core.ThrowingRunnable;

/** A booted node with healthy GPUs and nothing of the product on it. It ends with this JVM at the latest. */
final class TestNode {
    static final String NAME = "gpu-node-1";

    /** The default {@code --runtime-grace}, and time for the checks to run after it. */
    static final Duration LONGEST_GRACE = Duration.ofSeconds(30);

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path LOGS = TestServers.checkout().resolve("src/test/target/node-reports");

    private final Path folder = Path.of("/var/tmp", "gpu-vitals-node-" + UUID.randomUUID());

    TestNode() {
        control("create").orFail();
    }

    /** Runs a Bash script as root. It stops at the first command that fails. */
    ChildProcess.Result attempt(String script) {
        return control("run", "bash", "-euo", "pipefail", "-c", script);
    }

    /** What a script printed, which must succeed. */
    String run(String script) {
        ChildProcess.Result result = attempt(script);
        if (result.exitCode() != 0) {
            throw new AssertionError(script + "\nexited with " + result.exitCode() + ":\n" + result.output());
        }
        return result.output().strip();
    }

    JsonNode json(String script) {
        String printed = run(script);
        try {
            return JSON.readTree(printed);
        } catch (IOException e) {
            throw new AssertionError(script + "\nprinted no JSON:\n" + printed, e);
        }
    }

    /** Writes a file, and the folders above it. */
    void write(String file, String text) {
        run("install -D -m 644 /dev/stdin " + file + " <<'END'\n" + text + "\nEND");
    }

    void reboot() {
        control("reboot").orFail();
    }

    /** Removes the node, and keeps its journal and its pods' logs in a file with this name beside the reports. */
    void remove(String logName) throws IOException {
        try {
            Files.writeString(
                    Files.createDirectories(LOGS).resolve(logName + ".log"),
                    attempt("journalctl --output short-precise; tail -n 1000 /var/log/pods/*/*/*.log")
                            .output());
        } finally {
            control("remove").orFail();
        }
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(ChildProcess.PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }

    private ChildProcess.Result control(String action, String... words) {
        ProcessBuilder command = ChildProcess.command(
                TestServers.checkout().resolve("src/test/node/node"), action, folder, List.of(words));
        command.environment()
                .put("NODE_OWNER", Long.toString(ProcessHandle.current().pid()));
        return ChildProcess.run(command);
    }
}

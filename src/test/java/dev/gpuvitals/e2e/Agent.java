package dev.gpuvitals.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.TerminalFailureException;
import org.awaitility.core.ThrowingRunnable;

/** The packaged program, serving on a loopback port. Closing it ends it and its worker. */
final class Agent implements AutoCloseable {
    /** Variables that the program reads. The machine's own must not reach it. */
    private static final String SETTINGS = "(GPU_VITALS|DCGM|OTEL|KUBERNETES)_.*|NODE_NAME";

    private final int port = TestServers.freePort();
    private final ChildProcess process;

    private Agent(ProcessBuilder command, Map<String, String> env) {
        command.command(ChildProcess.command(command.command(), "--address=127.0.0.1:" + port)
                .command());
        command.environment().putAll(env);
        process = ChildProcess.start(command);
        process.awaitUntil("/health", () -> get("/health").statusCode() == 200);
    }

    /** Serves the demo, which makes its own host and state. */
    static Agent demo(Object... flags) {
        return start(Map.of(), "--source=demo", List.of(flags));
    }

    /** Watches a host tree. It samples no GPU unless the flags name a source. */
    static Agent on(Path hostRoot, Path stateDir, Object... flags) {
        return start(
                Map.of("GPU_VITALS_SOURCE", "none"),
                "--host-root=" + hostRoot,
                "--state-dir=" + stateDir,
                List.of(flags));
    }

    /** Returns once {@code /health} answers. Unless they ask for the demo, the flags must name a host root. */
    static Agent start(Map<String, String> env, Object... flags) {
        return start(command(flags), env);
    }

    /** Starts a {@link #command} that the test has changed. */
    static Agent start(ProcessBuilder command, Map<String, String> env) {
        return new Agent(command, env);
    }

    /** Runs the program to its end, as for {@code doctor} or a wrong flag. */
    static ChildProcess.Result run(Object... arguments) {
        return ChildProcess.run(command(arguments));
    }

    static ProcessBuilder command(Object... arguments) {
        String home = Objects.requireNonNull(System.getProperty("gpuvitals.home"), "gpuvitals.home is not set");
        ProcessBuilder command = ChildProcess.command(Path.of(home, "bin/gpu-vitals"), List.of(arguments));
        command.environment().keySet().removeIf(name -> name.matches(SETTINGS));
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return command;
    }

    int port() {
        return port;
    }

    ChildProcess process() {
        return process;
    }

    String log() {
        return process.log();
    }

    HttpResponse<String> get(String path) {
        return Web.get(port, path);
    }

    String metrics() {
        return Web.page(port, "/metrics");
    }

    JsonNode status() {
        return Web.json(port, "/api/v1/status");
    }

    /** A condition's status and reason in the status document, such as {@code True GpuXidError}. */
    String condition(String type) {
        return status().path("conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .map(condition -> condition.path("status").asText() + " "
                        + condition.path("reason").asText())
                .findFirst()
                .orElseThrow();
    }

    /** The reasons of the findings that stand. */
    List<String> reasons() {
        return status().path("findings").findValuesAsText("reason");
    }

    /** Repeats assertions until they hold. If they never do, the failure shows the agent's log. */
    void eventually(ThrowingRunnable assertions) {
        try {
            Awaitility.await()
                    .atMost(ChildProcess.PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(200))
                    .dontCatchUncaughtExceptions()
                    .failFast("the agent has exited", () -> !process.handle().isAlive())
                    .untilAsserted(assertions);
        } catch (ConditionTimeoutException | TerminalFailureException e) {
            throw new AssertionError(e.getMessage() + "\nThe agent's log:\n" + log(), e);
        }
    }

    /** Sends SIGTERM, and returns the exit status. */
    int stop() {
        process.signal("TERM");
        return process.awaitExit();
    }

    /** Asks first, because only a demo that ends in good order deletes its temporary host. */
    @Override
    public void close() {
        ProcessHandle handle = process.handle();
        handle.destroy();
        handle.onExit().completeOnTimeout(handle, 5, TimeUnit.SECONDS).join();
        process.close();
    }
}

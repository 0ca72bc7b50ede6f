package dev.gpuvitals.health.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** A program that a test started. Its output goes to one log, and it ends with the test's JVM at the latest. */
public final class ChildProcess implements AutoCloseable {
    /** Long enough for a loaded two-core machine. Only a failing test waits this long. */
    public static final Duration PATIENCE = Duration.ofSeconds(Integer.getInteger("gpuvitals.patienceSeconds", 120));

    private final Process process;
    private final Path log;
    private final Thread reaper = new Thread(this::kill);

    private ChildProcess(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /** Starts a command whose words are the arguments' string forms, so paths and numbers can be passed as they are. */
    public static ChildProcess start(Object... command) {
        return start(command(command));
    }

    public static ChildProcess start(ProcessBuilder command) {
        try {
            Path log = Files.createTempFile("gpu-vitals-test", ".log");
            log.toFile().deleteOnExit();
            ChildProcess child = new ChildProcess(
                    command.redirectErrorStream(true)
                            .redirectOutput(log.toFile())
                            .start(),
                    log);
            Runtime.getRuntime().addShutdownHook(child.reaper);
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A builder for a test that also sets variables or a folder. An argument that is a list gives several words. */
    public static ProcessBuilder command(Object... words) {
        return new ProcessBuilder(flatten(List.of(words)).toArray(String[]::new));
    }

    private static Stream<String> flatten(Object word) {
        return word instanceof List<?> several
                ? several.stream().flatMap(ChildProcess::flatten)
                : Stream.of(word.toString());
    }

    public static Result run(Object... command) {
        return run(command(command));
    }

    /** Runs a command to its end. */
    public static Result run(ProcessBuilder command) {
        try (ChildProcess child = start(command)) {
            return new Result(child.awaitExit(), child.log());
        }
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Standard output and standard error so far. */
    public String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends a signal by its name, such as {@code STOP}, {@code CONT}, {@code HUP} or {@code TERM}. */
    public void signal(String name) {
        run("sh", "-c", "kill -s \"$0\" \"$1\"", name, process.pid()).orFail();
    }

    /** Waits until the condition holds. An exception counts as "not yet"; an exit fails at once, with the log. */
    public void awaitUntil(String what, Callable<Boolean> condition) {
        try {
            await(what)
                    .atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(100))
                    .dontCatchUncaughtExceptions()
                    .ignoreExceptions()
                    .until(() -> !process.isAlive() || condition.call());
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Gave up waiting for " + what + ":\n" + log(), e);
        }
        if (!process.isAlive()) {
            throw new AssertionError("Exited with " + process.exitValue() + " before " + what + ":\n" + log());
        }
    }

    /** Waits for the exit status. */
    public int awaitExit() {
        try {
            if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                throw new AssertionError("Still running:\n" + log());
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Kills the program and its descendants. The log stays readable. */
    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(reaper);
    }

    /** As {@link #close}, but also allowed while the JVM shuts down. */
    void kill() {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    /** How a command ended, with its standard output and standard error together. */
    public record Result(int exitCode, String output) {
        /** The output of a command that must have succeeded. */
        public String orFail() {
            if (exitCode != 0) {
                throw new AssertionError("Exited with " + exitCode + ":\n" + output);
            }
            return output;
        }
    }
}

package dev.gpuvitals.exporter.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/** Runs other programs, all within the check's one time limit. One thread uses it. */
final class Programs {
    /** Variables by which the user's own settings would reach the agent, and have it publish or export. */
    private static final String SETTINGS =
            "(GPU_VITALS|DCGM_EXPORTER|DCGM_REMOTE|OTEL|KUBERNETES|LISTEN|WATCHDOG)_.*" + "|NODE_NAME|NOTIFY_SOCKET";

    /** JNA would otherwise unpack its native part in the user's home. */
    private static final String UNPACK_HERE = "-Djna.tmpdir=.";

    private static final int MAX_OUTPUT_BYTES = 8 << 20;

    private final Path launcher;
    private final Path hostRoot;
    private final Path work;
    private final long end;

    /** @param exit empty if it ran out of time */
    record Result(OptionalInt exit, Duration took, String output) {
        boolean succeeded() {
            return exit.equals(OptionalInt.of(0));
        }

        String ending() {
            return exit.isPresent() ? "exited " + exit.getAsInt() : "was stopped after " + took.toSeconds() + " s";
        }

        String lastLine() {
            return output.lines()
                    .filter(line -> !line.isBlank())
                    .reduce("", (earlier, later) -> later)
                    .strip();
        }
    }

    Programs(Path launcher, Path hostRoot, Path work, Duration limit) {
        this.launcher = launcher;
        this.hostRoot = hostRoot;
        this.work = work;
        end = System.nanoTime() + limit.toNanos();
    }

    Duration left() {
        return Duration.ofNanos(Math.max(0, end - System.nanoTime()));
    }

    /** A new, empty file that is removed when the check ends. */
    Path newFile() throws IOException {
        return Files.createTempFile(work, "", "");
    }

    Path newFolder() throws IOException {
        return Files.createTempDirectory(work, "");
    }

    ProcessBuilder gpuVitals(String command, List<String> flags) {
        List<String> words = new ArrayList<>(List.of(launcher.toString(), command, "--host-root=" + hostRoot));
        words.addAll(flags);
        ProcessBuilder builder = new ProcessBuilder(words).directory(work.toFile());
        builder.environment().keySet().removeIf(name -> name.matches(SETTINGS));
        builder.environment().put("GPU_VITALS_JAVA_OPTIONS", UNPACK_HERE);
        return builder;
    }

    /** By name, as the agent starts its worker: native code runs only in a child. */
    ProcessBuilder callTimer(String library) {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        UNPACK_HERE,
                        "-cp",
                        System.getProperty("java.class.path"),
                        "dev.gpuvitals.exporter.worker.CallTimer",
                        library,
                        hostRoot.toString())
                .directory(work.toFile());
    }

    Process start(ProcessBuilder command, Path output) throws IOException {
        if (left().isZero()) {
            throw new IOException("no time was left");
        }
        return command.redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }

    Result run(ProcessBuilder command, Duration limit) throws IOException, InterruptedException {
        Path output = newFile();
        long began = System.nanoTime();
        Process process = start(command, output);
        boolean ended = process.waitFor(Math.min(limit.toNanos(), left().toNanos()), TimeUnit.NANOSECONDS);
        Duration took = Duration.ofNanos(System.nanoTime() - began);
        if (!ended) {
            kill(process.toHandle());
        }
        return new Result(ended ? OptionalInt.of(process.exitValue()) : OptionalInt.empty(), took, tail(output));
    }

    /** With all that it started. */
    static void kill(ProcessHandle process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    static String tail(Path output) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(output.toFile(), "r")) {
            byte[] bytes = new byte[(int) Math.min(file.length(), MAX_OUTPUT_BYTES)];
            file.seek(file.length() - bytes.length);
            file.readFully(bytes);
            return new String(bytes, UTF_8);
        }
    }
}

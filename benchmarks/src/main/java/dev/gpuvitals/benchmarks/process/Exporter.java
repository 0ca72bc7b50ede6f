package dev.gpuvitals.benchmarks.process;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A running exporter and every process under it. */
final class Exporter implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    final String name;
    final Scraper scraper;

    private final Path log;
    private final long launched;
    private final Process process;

    /** Takes {@code NAME=COMMAND}. A shell runs the command, with {@code {port}} replaced by a free one. */
    Exporter(String argument) throws IOException {
        int cut = argument.indexOf('=');
        if (cut < 1 || !argument.contains("{port}")) {
            throw new IllegalArgumentException("expected NAME=COMMAND with {port} in the command, not: " + argument);
        }
        name = argument.substring(0, cut);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            scraper = new Scraper(free.getLocalPort());
        }
        String command = argument.substring(cut + 1).replace("{port}", Integer.toString(scraper.port()));
        log = Files.createTempFile("exporter", ".log");
        launched = System.nanoTime();
        process = new ProcessBuilder("sh", "-c", "exec " + command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Seconds from the launch until the page has readings. Profiling fields need a second sample, in any exporter. */
    double awaitPage() throws IOException, InterruptedException {
        while (!scraper.text("/metrics").contains("\nDCGM_FI_DEV_FB_USED{")) {
            if (!process.isAlive() || System.nanoTime() - launched > PATIENCE.toNanos()) {
                throw new IOException(name + " did not come up:\n" + Files.readString(log));
            }
            Thread.sleep(20);
        }
        return (System.nanoTime() - launched) / 1e9;
    }

    long pid() {
        return process.pid();
    }

    long series() {
        return scraper.text("/metrics")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .count();
    }

    /** The kernel counts it in steps of 10 ms. */
    double cpuMillis() {
        return (double) tree().stream()
                .flatMap(each -> each.info().totalCpuDuration().stream())
                .mapToLong(Duration::toMillis)
                .sum();
    }

    Footprint footprint() throws IOException {
        return Footprint.of(tree());
    }

    @Override
    public void close() throws IOException {
        List<ProcessHandle> all = tree();
        process.destroy();
        process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
        all.forEach(ProcessHandle::destroyForcibly);
        Files.delete(log);
    }

    /** The first is the one that was launched. */
    List<ProcessHandle> tree() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
    }

    /** As one word of a command. */
    static String quoted(Object text) {
        return "'" + text.toString().replace("'", "'\\''") + "'";
    }
}

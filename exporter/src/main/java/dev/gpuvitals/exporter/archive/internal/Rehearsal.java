package dev.gpuvitals.exporter.archive.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.source.internal.ChildJvm;
import dev.gpuvitals.health.simulated.SimulatedHost;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the program in a temporary folder, to learn what it loads. Nothing of this machine takes part: the GPUs are the
 * demo's, the host and the API server are made up, and none of the caller's settings is passed on.
 */
final class Rehearsal implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration SCRAPE_INTERVAL = Duration.ofMillis(250);

    /** Once this many have passed with no class loaded, every check has run and the Node has been written. */
    private static final int QUIET_SCRAPES = 6;

    private static final int MAX_SCRAPES = 60;

    private static final Pattern SERVING = Pattern.compile(" serves (http://127\\.0\\.0\\.1:\\d+)\n");

    private final Path launcher;
    private final Runner runner;
    private final Path folder = Files.createTempDirectory("gpu-vitals-archive");
    private final Path log = folder.resolve("log");
    private final Path host = folder.resolve("host");

    Rehearsal(Path launcher, Runner runner) throws IOException {
        this.runner = runner;
        this.launcher = launcher;
        // A signal must not leave the rehearsal's agent running.
        Runnable endChildren = () -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(runner.threads("signal").newThread(endChildren));
    }

    /** What a worker loads until its first plan. It gets none, so it looks for no driver. */
    List<String> worker() throws IOException, InterruptedException {
        finish(ChildJvm.of(
                List.of("-XX:DumpLoadedClassList=worker.list", "-Djna.tmpdir=" + folder),
                "dev.gpuvitals.exporter.worker.WorkerMain",
                List.of("NVML", host.toString(), "NONE", "")));
        // It fails where the temporary folder allows no execution, but has loaded most of JNA by then.
        return Files.readAllLines(folder.resolve("worker.list"));
    }

    /** What an agent loads that watches a healthy node of a cluster, and is scraped. */
    List<String> agent() throws IOException, InterruptedException {
        SimulatedHost.at(host).rails().build();
        // By default the agent would read this machine's counters file, which may be broken.
        try (InputStream counters = CounterList.class.getResourceAsStream("default-counters.csv")) {
            Files.copy(requireNonNull(counters), folder.resolve("counters.csv"));
        }
        finish(new ProcessBuilder(RehearsalApiServer.keyCommand(folder)));
        try (RehearsalApiServer cluster = new RehearsalApiServer(folder, runner)) {
            Process agent = start(launch(
                    "-XX:DumpLoadedClassList=agent.list",
                    "--source=demo",
                    "--address=127.0.0.1:0",
                    "--host-root=" + host,
                    "--collectors=counters.csv",
                    "--state-dir=state",
                    "--report-file=report",
                    "--kubernetes",
                    "--node-name=" + RehearsalApiServer.NODE,
                    "--kubeconfig=" + cluster.kubeconfig()));
            try {
                scrape(agent);
            } finally {
                agent.destroyForcibly().waitFor();
            }
        }
        // The kill may have cut the last line short.
        List<String> lines = Files.readAllLines(folder.resolve("agent.list"));
        return lines.subList(0, lines.size() - 1);
    }

    /** Has Java archive the classes, under the flags that it will map them with. The file goes with this rehearsal. */
    Path dump(List<String> classes) throws IOException, InterruptedException {
        Files.write(folder.resolve("all.list"), classes);
        String flags = "-Xshare:dump -Xmx256m -XX:SharedClassListFile=all.list -XX:SharedArchiveFile=all.jsa";
        if (finish(launch(flags + " -Xlog:cds=error:stderr", "--version")) != 0) {
            throw failed("Java did not dump the classes");
        }
        return folder.resolve("all.jsa");
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private void scrape(Process agent) throws IOException, InterruptedException {
        long end = System.nanoTime() + PATIENCE.toNanos();
        long listed = 0;
        for (int scrapes = 0, quiet = 0; scrapes < MAX_SCRAPES && quiet < QUIET_SCRAPES; ) {
            if (agent.waitFor(SCRAPE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS) || System.nanoTime() - end > 0) {
                throw failed("the agent served no readings");
            }
            Matcher url = SERVING.matcher(output());
            if (url.find() && get(url.group(1) + "/metrics", "identity").contains("\nDCGM_FI_")) {
                get(url.group(1) + "/metrics", "gzip");
                get(url.group(1) + "/health", "identity");
                scrapes++;
                long now = Files.size(folder.resolve("agent.list"));
                quiet = now == listed ? quiet + 1 : 0;
                listed = now;
            }
        }
    }

    private static String get(String url, String encoding) throws IOException {
        URLConnection request = URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
        request.setRequestProperty("Accept-Encoding", encoding);
        request.setReadTimeout((int) PATIENCE.toMillis());
        try (InputStream body = request.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        } catch (IOException refused) {
            return ""; // A starved agent may answer 503. The next scrape tries again.
        }
    }

    private ProcessBuilder launch(String javaFlags, String... arguments) {
        List<String> words = new ArrayList<>(List.of(launcher.toString()));
        words.addAll(List.of(arguments));
        ProcessBuilder command = new ProcessBuilder(words);
        Map<String, String> environment = command.environment();
        environment.keySet().retainAll(List.of("PATH"));
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        // With an earlier archive in use, Java would not list what it takes from there.
        environment.put("GPU_VITALS_JAVA_OPTIONS", "-Xshare:off -Djava.io.tmpdir=. " + javaFlags);
        return command;
    }

    private Process start(ProcessBuilder command) throws IOException {
        Process process = command.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        process.getOutputStream().close();
        return process;
    }

    private int finish(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = start(command);
        try {
            if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                throw failed(command.command().get(0) + " did not end");
            }
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }

    private IOException failed(String what) throws IOException {
        String last = output().lines().reduce("", (earlier, later) -> later);
        return new IOException(what + (last.isEmpty() ? "" : ": " + last));
    }

    private String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }
}

package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.config.ServeOptions;
import dev.gpuvitals.exporter.report.HealthOptions;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.source.SupervisedSource;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.monitor.HealthSettings;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code gpu-vitals serve}. */
@Command(
        description = "Runs the agent: serves GPU metrics and watches the node's health. This is the default command.",
        abbreviateSynopsis = true,
        sortOptions = false)
public final class ServeCommand implements Callable<Integer> {
    private static final long STOP_DEADLINE_MILLIS = 4000;

    @Mixin
    private ServeOptions options = new ServeOptions();

    @Mixin
    private HealthOptions health = new HealthOptions();

    @Override
    public Integer call() throws InterruptedException {
        options.log().configure();
        options.warnings().forEach(LoggerFactory.getLogger(ServeCommand.class)::warn);
        Shutdown shutdown = new Shutdown();
        Thread onSignal = new Thread(() -> stopAndExit(shutdown), "signal");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try (shutdown) {
            HealthSettings settings = health.settings();
            new Agent(options, settings, machine(shutdown), shutdown).start();
            System.gc(); // Start-up leaves megabytes of garbage that a quiet agent would hold for hours.
            new CountDownLatch(1).await();
        } finally {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        }
        return 0;
    }

    private Machine machine(Shutdown shutdown) {
        SourceKind kind = options.source().kind();
        if (kind == SourceKind.DEMO) {
            return shutdown.closing(new DemoMachine(options.demo(), health.hostRoot()));
        }
        HostRoot host = new HostRoot(health.hostRoot().orElse(Path.of("/")));
        return new RealMachine(
                host,
                kind == SourceKind.NONE
                        ? new NoSource()
                        : new SupervisedSource(options.source().settings(host)));
    }

    /** Halts, since the JVM would exit 143 on SIGTERM. The worker dies with the agent even if the deadline passes. */
    private static void stopAndExit(Shutdown shutdown) {
        Thread stopping = new Thread(shutdown::close, "stop");
        stopping.start();
        try {
            stopping.join(STOP_DEADLINE_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(0);
    }
}

package dev.gpuvitals.exporter.agent;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.exporter.config.Logging;
import dev.gpuvitals.exporter.config.ServeOptions;
import dev.gpuvitals.exporter.counters.CounterSupply;
import dev.gpuvitals.exporter.report.HealthOptions;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.source.SupervisedSource;
import dev.gpuvitals.exporter.verify.internal.VerifyCommand;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.monitor.HealthSettings;
import dev.gpuvitals.health.rule.internal.BuiltInRules;
import dev.gpuvitals.health.thread.internal.Runner;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code gpu-vitals serve}. */
@Command(
        description = "Runs the agent: serves GPU metrics and watches the node's health. This is the default command.",
        abbreviateSynopsis = true,
        sortOptions = false)
public final class ServeCommand implements Callable<Integer> {
    private static final long STOP_DEADLINE_MILLIS = 4000;
    private static final long NOTICE_MILLIS = 200;

    private final CountDownLatch signalled = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Runner runner = new Runner();
    private boolean heeding;

    @Mixin
    private ServeOptions options = new ServeOptions();

    @Mixin
    private HealthOptions health = new HealthOptions();

    @Spec
    private @Nullable CommandSpec spec;

    /** Runs the whole command line, so that a signal means a clean stop even while the flags are being read. */
    public int heedingSignals(IntSupplier commandLine) {
        heedSignals();
        runner.once("tables", ServeCommand::loadTables);
        try {
            return commandLine.getAsInt();
        } finally {
            stopped.countDown();
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        Logging log = options.log().configureWithoutBlocking(runner);
        options.warnings().forEach(LoggerFactory.getLogger(ServeCommand.class)::warn);
        heedSignals();
        if (signalled.getCount() == 0) {
            log.flush();
            return 0;
        }
        // This thread both starts and stops the parts, so a signal during the start closes none under it.
        try (Shutdown shutdown = new Shutdown()) {
            HealthSettings settings = health.settings();
            Machine machine = machine(shutdown);
            shutdown.closing(machine.source()).prepare();
            new Agent(options, settings, health.rules(), machine, log, shutdown, runner)
                    .start(() -> SharedFlags.of(requireNonNull(spec), new VerifyCommand()));
            signalled.await();
        } finally {
            log.flush();
            stopped.countDown();
        }
        return 0;
    }

    /** Every agent needs these, whatever its flags, so a second core can parse them while the flags are read. */
    private static void loadTables() {
        var unusedFields = FieldCatalog.all();
        var unusedRules = BuiltInRules.load();
    }

    private void heedSignals() {
        if (!heeding) {
            heeding = true;
            CounterSupply.ignoreHangups();
            Runtime.getRuntime().addShutdownHook(runner.threads("signal").newThread(this::stopAndExit));
        }
    }

    private Machine machine(Shutdown shutdown) {
        SourceKind kind = options.source().kind();
        if (kind == SourceKind.DEMO) {
            return shutdown.closing(new DemoMachine(options.demo(), health.hostRoot(), runner));
        }
        HostRoot host = new HostRoot(health.hostRoot().orElse(Path.of("/")));
        return new RealMachine(
                host,
                kind == SourceKind.NONE ? new NoSource() : new SupervisedSource(options.sourceSettings(host), runner));
    }

    /** Halts, since the JVM would exit 143 on SIGTERM. The worker dies with the agent even if the deadline passes. */
    private void stopAndExit() {
        if (stopped.getCount() == 0) {
            return; // No signal: the start failed or only help was asked for, and its exit code stands.
        }
        signalled.countDown();
        try {
            if (!stopped.await(STOP_DEADLINE_MILLIS, TimeUnit.MILLISECONDS)) {
                // From another thread, since a full pipe would keep this one from ending the process.
                runner.once("notice", () -> System.err.println("gpu-vitals: not every part stopped in time"))
                        .join(NOTICE_MILLIS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(0);
    }
}

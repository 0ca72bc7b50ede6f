package dev.gpuvitals.exporter.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.input.PlainText;
import dev.gpuvitals.exporter.telemetry.LiveTelemetry;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Journal;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.journal.StateFolder;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.monitor.Examination;
import dev.gpuvitals.health.monitor.HealthSettings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code gpu-vitals doctor}. */
@Command(
        description = {
            "Diagnose this node once.",
            "It runs the agent's checks, needs no agent, and exits 0 if healthy, 1 if degraded, 2 if unhealthy and 3 if unknown."
        })
public final class DoctorCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(DoctorCommand.class);

    @Option(names = "--offline", description = "Read files only, so that --host-root can be a copied tree or a bundle.")
    private boolean offline;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "The agent's state folder, which is only read (default: " + StateFolder.DEFAULT
                    + " under the host root).")
    private @Nullable Path stateDir;

    @Option(
            names = "--node-name",
            paramLabel = "NAME",
            description = "This Kubernetes node, to read its labels and its pods' Events.")
    private String node = "";

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The account for that (default: the pod's own, if any).")
    private @Nullable Path kubeconfig;

    @Mixin
    private final HealthOptions health = new HealthOptions();

    @Mixin
    private final LiveSources sources = new LiveSources();

    @Mixin
    private final Output output = new Output();

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException, InterruptedException {
        HealthSettings settings = health.settings();
        Path root = health.hostRoot().orElse(Path.of("/"));
        if (!Files.isDirectory(root)) {
            throw new UsageException("--host-root: there is no folder at " + PlainText.quote(root.toString()));
        }
        Report report = examine(new HostRoot(root), settings).report();
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        if (output.isJson()) {
            JsonGenerator json = Output.beginJson(out);
            ReportJson.writeMembers(json, report, true);
            Output.endJson(json);
        } else {
            ReportText.write(Terminal.of(out), report);
            out.flush();
        }
        return report.status().exitCode();
    }

    private Examination examine(HostRoot host, HealthSettings settings) throws InterruptedException {
        if (offline) {
            return Examination.of(
                    host, settings, Observation.Mode.OFFLINE, journal(host), () -> Telemetry.OFF, ClusterFacts.NONE);
        }
        try (LiveTelemetry live = sources.start(host).orElse(null);
                AwaitedCluster cluster = AwaitedCluster.connect(node, Optional.ofNullable(kubeconfig))
                        .orElse(null)) {
            return Examination.of(
                    host,
                    settings,
                    Observation.Mode.ONCE,
                    journal(host),
                    () -> live == null ? Telemetry.OFF : LiveSources.firstSamples(live),
                    cluster == null ? ClusterFacts.NONE : cluster);
        }
    }

    private Snapshot journal(HostRoot host) {
        try {
            return Journal.read(stateDir == null ? host.resolve(StateFolder.DEFAULT) : stateDir);
        } catch (IOException unreadable) {
            LOG.warn("Going on without the agent's journal: {}", unreadable.getMessage());
            return Snapshot.EMPTY;
        }
    }
}

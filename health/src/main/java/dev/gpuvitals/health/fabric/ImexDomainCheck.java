package dev.gpuvitals.health.fabric;

import static dev.gpuvitals.health.fabric.ImexCheck.PEERS;
import static dev.gpuvitals.health.fabric.ImexCheck.PROGRAM;
import static dev.gpuvitals.health.fabric.ImexCheck.SERVICE;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.check.Telemetry.Gpu;
import dev.gpuvitals.health.check.Telemetry.Reading;
import dev.gpuvitals.health.check.internal.Unseen;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.ProcessTable;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.InstallGrace;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Whether a tray of an NVL72 takes part in its IMEX domain; {@link ImexCheck} finds the starts that fail. Having no
 * daemon is normal, since Slurm and the DRA driver start one for a job. So it is missed only on a busy tray whose unit
 * is enabled.
 */
final class ImexDomainCheck implements Check {
    /** DCGM repeats one answer of the daemon for a minute, and we sample that every 30 s. */
    private static final Spec SPEC =
            new Spec("imex-domain", ConditionType.DEGRADED, Duration.ofSeconds(30), Duration.ofMinutes(2));

    private static final String ENABLED = "/etc/systemd/system/multi-user.target.wants/nvidia-imex.service";

    /** The states before "ready", by DCGM's number. */
    private static final List<String> UNREADY = List.of(
            "is still starting",
            "is still starting its authentication server",
            "still waits for its peers",
            "still waits for the nodes that used its memory before it stopped",
            "is still setting up the GPUs");

    private static final long READY = 5;
    private static final long DOMAIN_DEGRADED = 1;
    private static final long DOMAIN_DOWN = 2;

    /** More than the driver and a monitor hold on an idle GPU. */
    private static final long BUSY_MEBIBYTES = 2048;

    private final InstallGrace grace = new InstallGrace();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public boolean judgesOverTime() {
        return true;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        Telemetry telemetry = node.telemetry();
        List<Gpu> gpus = telemetry.gpus().stream()
                .filter(gpu -> gpu.presence() == Telemetry.Presence.UP)
                .toList();
        if (gpus.stream().allMatch(gpu -> gpu.reading(Reading.FABRIC_CLUSTER).orElse(0) == 0)) {
            return Unseen.keep(
                    node.standing(SPEC),
                    finding -> gpus.isEmpty() && telemetry.state() != Telemetry.State.OFF,
                    new Outcome.Skipped("no GPU is in an NVLink domain of several nodes"));
        }
        long daemon = highest(gpus, Reading.IMEX_DAEMON);
        if (daemon >= 0 && daemon <= READY) {
            return ofAnsweringDaemon(node, daemon, highest(gpus, Reading.IMEX_DOMAIN));
        }
        if (!isMeantToRun(node.host())) {
            return new Outcome.Skipped("this host does not keep an IMEX daemon running");
        }
        if (highest(gpus, Reading.MEMORY_USED_MEBIBYTES) < BUSY_MEBIBYTES) {
            return new Outcome.Passed("the GPUs are idle, and need no IMEX daemon");
        }
        ProcessTable processes = node.get(HostFacts.PROCESSES);
        if (!processes.showsHost()) {
            return new Outcome.Skipped("finding " + PROGRAM + " needs the host's PIDs");
        }
        if (isRunning(node, processes) || isRunning(node, processes.exact())) {
            grace.reset();
            return new Outcome.Passed(PROGRAM + " is running");
        }
        Optional<String> excuse = grace.excuse(node);
        if (excuse.isPresent()) {
            return new Outcome.Skipped(PROGRAM + " is not running, but " + excuse.get());
        }
        Finding absent = finding(
                        node,
                        Severity.WARNING,
                        "The IMEX daemon is enabled but not running, so jobs cannot use NVLink to other nodes",
                        "the GPUs are in use, " + PEERS + " lists other nodes, and no " + PROGRAM + " process runs")
                .withRemedy(
                        Action.RESTART_SERVICE,
                        "Read `journalctl -u nvidia-imex` and /var/log/nvidia-imex.log, then run `systemctl restart"
                                + " nvidia-imex`. If jobs start their own daemon, disable the unit.");
        return Outcome.failed(KnownErrors.explain(
                absent, List.of(ServiceLog.read(node, SERVICE).lastRun().messages())));
    }

    private static Outcome ofAnsweringDaemon(Observation node, long daemon, long domain) {
        if (daemon == READY && domain < DOMAIN_DEGRADED) {
            return new Outcome.Passed("the IMEX daemon is ready");
        }
        // One tray that is off degrades the domain for all the others. Every start passes through the other states.
        boolean harmed = (daemon < READY || domain == DOMAIN_DOWN) && node.mode() == Observation.Mode.CONTINUOUS;
        String state = daemon < READY
                ? UNREADY.get((int) daemon)
                : domain == DOMAIN_DOWN ? "says that its domain is down" : "cannot reach every node of its domain";
        return Outcome.failed(finding(
                        node,
                        harmed ? Severity.WARNING : Severity.INFO,
                        "The IMEX daemon " + state + ", so jobs that use NVLink between nodes may fail",
                        "DCGM gives the daemon's status as " + daemon + ", where " + READY + " is ready")
                .withRemedy(
                        harmed ? Action.RESTART_SERVICE : Action.NONE,
                        "`nvidia-imex-ctl -N` shows which nodes are not connected. Give them all the same " + PEERS
                                + " and run `systemctl restart nvidia-imex` on those."));
    }

    private static boolean isMeantToRun(HostRoot host) throws IOException {
        return host.linkTarget(ENABLED).isPresent()
                && !ImexCheck.isMasked(host)
                && host.text(PEERS)
                                .orElse("")
                                .lines()
                                .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
                                .count()
                        > 1;
    }

    private static boolean isRunning(Observation node, ProcessTable processes) throws IOException {
        return !NodeProcesses.driverPrograms(node.host(), processes, PROGRAM).isEmpty();
    }

    /** It is -1 where no GPU has the reading. */
    private static long highest(List<Gpu> gpus, Reading reading) {
        return gpus.stream()
                .flatMapToLong(gpu -> gpu.reading(reading).stream())
                .max()
                .orElse(-1);
    }

    private static Finding finding(Observation node, Severity severity, String message, String evidence) {
        return LaterReasons.finding("ImexDown", severity, node.now(), message, List.of(evidence), "");
    }
}

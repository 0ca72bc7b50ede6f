package dev.gpuvitals.health.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import dev.gpuvitals.health.host.ProcessTable;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.known.internal.ContainerLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.operator.OperatorState;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * NVLink between nodes needs one IMEX daemon on each, and the driver takes only one. An idle node may have none, since
 * the DRA driver and Slurm start it for a job, so only a start that has failed counts.
 */
final class ImexCheck implements Check {
    private static final Spec SPEC =
            new Spec("imex", ConditionType.DEGRADED, Duration.ofMinutes(1), Duration.ofMinutes(1)).on(Trigger.SCHEDULE);

    static final String PROGRAM = "nvidia-imex";
    static final String PEERS = "/etc/nvidia-imex/nodes_config.cfg";
    private static final String UNIT = "/etc/systemd/system/nvidia-imex.service";
    private static final String LOG = "/var/log/nvidia-imex.log";
    private static final int TAIL_BYTES = 64 << 10;
    static final Service SERVICE = Service.of("imex", List.of(PROGRAM), List.of(PROGRAM));

    /** The pod may be named after a tenant's ComputeDomain, but it runs in the DRA driver's own namespace. */
    private static final String CONTAINER = "compute-domain-daemon";

    /** Its own errors, and its wrapper's about it. On a node with no NVLink to others, the wrapper starts none. */
    private static final Pattern OF_IMEX = Pattern.compile("\\[ERROR]|(?i:imex)");

    private static final Set<String> NAMESPACES =
            Set.of("kube-system", "nvidia-dra-driver-gpu", "dra-driver-nvidia-gpu", "nvidia", "gpu-operator");

    /** A tenant may be able to make such a namespace, but not this folder. */
    private static final String DRA_DRIVER = "/var/lib/kubelet/plugins/compute-domain.nvidia.com";

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        ProcessTable processes = node.get(HostFacts.PROCESSES);
        // The DRA driver's own daemon reads its config from /imexd, which tells it apart in a tree without cgroups.
        Optional<HostProcess> onHost = NodeProcesses.daemons(node.host(), processes, PROGRAM).stream()
                .filter(daemon -> !daemon.option("-c").orElse("").startsWith("/imexd/"))
                .findFirst();
        if (onHost.isPresent()) {
            return Outcome.of(clash(node, onHost.get()).stream().toList(), PROGRAM + " runs on the host");
        }
        if (!processes.showsHost()
                || !node.host().exists(PEERS)
                || isMasked(node.host())
                || !NodeProcesses.driverPrograms(node.host(), processes, PROGRAM)
                        .isEmpty()) {
            return new Outcome.Skipped("the host runs no IMEX daemon of its own");
        }
        Optional<Finding> cause = KnownErrors.cause(symptom(node, Severity.WARNING), List.of(lastRun(node)));
        if (cause.isEmpty() && ServiceLog.isCopy(node)) {
            cause = KnownErrors.cause(
                    symptom(node, ServiceLog.weight(node)).asAdvisory(),
                    List.of(ServiceLog.read(node, SERVICE).lastRun().messages()));
        }
        return Outcome.of(cause.stream().toList(), PROGRAM + " is stopped, and has logged no known error");
    }

    static boolean isMasked(HostRoot host) throws IOException {
        return host.linkTarget(UNIT).filter("/dev/null"::equals).isPresent();
    }

    private static Optional<Finding> clash(Observation node, HostProcess daemon) throws IOException {
        Set<String> operators = node.get(OperatorState.FACT).namespaces();
        for (PodFolder pod : PodFolder.list(
                node.host(), each -> NAMESPACES.contains(each.namespace()) || operators.contains(each.namespace()))) {
            Optional<ContainerLog> log = ContainerLog.find(node, pod, CONTAINER);
            List<ComponentLog> runs = log.isPresent() ? log.get().failingRuns(node.host()) : List.of();
            List<String> evidence = new ArrayList<>(KnownErrors.decidingLines(runs.stream()
                    .map(run -> new ComponentLog(
                            run.place(),
                            run.lines().stream().filter(OF_IMEX.asPredicate()).toList()))
                    .toList()));
            if (!evidence.isEmpty()) {
                evidence.add(PROGRAM + " runs on the host as process " + daemon.pid());
                boolean believed = pod.namespace().equals("kube-system")
                        || operators.contains(pod.namespace())
                        || node.host().exists(DRA_DRIVER);
                Finding clash = LaterReasons.finding(
                        "ImexDown",
                        believed ? Severity.WARNING : ServiceLog.weight(node),
                        node.now(),
                        "The host's nvidia-imex service holds the driver's only IMEX session, so the DRA"
                                + " driver's IMEX daemon cannot start and ComputeDomain pods wait",
                        evidence,
                        "Run `systemctl disable --now nvidia-imex` and `systemctl mask nvidia-imex` on every"
                                + " node that serves ComputeDomains.");
                return Optional.of(believed ? clash : clash.asAdvisory());
            }
        }
        return Optional.empty();
    }

    private static Finding symptom(Observation node, Severity severity) {
        return LaterReasons.finding(
                "ImexDown", severity, node.now(), "", List.of("no " + PROGRAM + " process is running"), "");
    }

    private static ComponentLog lastRun(Observation node) throws IOException {
        HostRoot host = node.host();
        Instant boot = node.get(HostFacts.BOOT).map(Boot::at).orElse(Instant.EPOCH);
        String text = "";
        try {
            if (host.modified(LOG).filter(at -> !at.isBefore(boot)).isPresent()) {
                text = new String(host.tail(LOG, TAIL_BYTES).orElse(new byte[0]), UTF_8);
            }
        } catch (AccessDeniedException needsRoot) {
            return new ComponentLog(LOG, List.of());
        }
        return new ComponentLog(
                LOG,
                text.substring(Math.max(0, text.lastIndexOf("IMEX Log initializing")))
                        .lines()
                        .filter(line -> line.contains("ERROR"))
                        .toList());
    }
}

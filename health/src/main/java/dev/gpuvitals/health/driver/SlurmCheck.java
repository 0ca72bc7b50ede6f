package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.ProcessTable;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.service.internal.Service;
import dev.gpuvitals.health.service.internal.ServiceLog;
import dev.gpuvitals.health.service.internal.SyslogFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** slurmd looks for the GPUs once, as it starts. If that fails it exits, or registers a node that Slurm drains. */
final class SlurmCheck implements Check {
    private static final Outcome NO_SLURMD = new Outcome.Skipped("no slurmd offers GPUs on this host");
    private static final Spec SPEC = new Spec(
                    "slurm-gres", ConditionType.DEGRADED, Duration.ofMinutes(5), Duration.ofMinutes(1))
            .on(Trigger.SCHEDULE);

    private static final String PROGRAM = "slurmd";
    private static final List<String> INSTALLED =
            List.of("/usr/sbin/slurmd", "/usr/local/sbin/slurmd", "/opt/slurm/sbin/slurmd", "/etc/slurm");
    private static final String BUNDLED = ServiceLog.BUNDLED + "slurmd-file.log";
    private static final List<String> LOGS =
            List.of("/var/log/slurm/slurmd.log", "/var/log/slurmd.log", "/var/log/slurm-llnl/slurmd.log");
    private static final String GRES_CONF = "/etc/slurm/gres.conf";

    private static final String STARTED = "slurmd started on";
    private static final String STOPPED = "Slurmd shutdown completing";
    private static final String FATAL = "fatal: ";
    private static final String DROPPED = "Ignoring file-less GPU";
    private static final Pattern ABOUT_GPUS = Pattern.compile("(?i)(?<![a-z])gres|nvml|\\bMIG\\b");

    /** A job step's lines have its id in brackets. slurmd quotes jobs' paths, so only a line's start says "fatal". */
    private static final Pattern WANTED = Pattern.compile("^(?!(?:\\S+ )?\\[\\d+\\.[a-z0-9]+] )"
            + "(?:\\[[^]]{1,80}] )?(?:slurmd[\\w.-]*: )?(?:" + STARTED + "|" + STOPPED + "|" + FATAL
            + "|(?!.*" + FATAL + ").{0,80}(?:" + DROPPED + "|nvml functionality|Failed to initialize NVML))");

    private static final Service SERVICE =
            Service.of(PROGRAM, List.of(PROGRAM), List.of(PROGRAM)).only(WANTED);

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        HostRoot host = node.host();
        ProcessTable processes = node.get(HostFacts.PROCESSES);
        boolean running = !processes.named(PROGRAM).isEmpty();
        if (node.get(DriverGpus.FACT).isEmpty()
                || !processes.showsHost()
                || !(running || ServiceLog.isCopy(node) || isInstalled(host))) {
            return NO_SLURMD;
        }
        if (running && node.mode() == Observation.Mode.CONTINUOUS) {
            return new Outcome.Passed("slurmd is running");
        }
        Optional<ComponentLog> own = ownLog(node);
        ServiceLog system = own.isPresent()
                ? new ServiceLog("", List.of())
                : ServiceLog.read(node, SERVICE).where(line -> !line.isFromSystemd());
        ComponentLog start = lastStart(own.orElse(system.messages()));
        Optional<String> fatal =
                start.lines().stream().filter(line -> line.contains(FATAL)).findFirst();
        if (running) {
            boolean lost = fatal.isEmpty()
                    && (start.lines().stream().anyMatch(line -> line.contains(DROPPED))
                            || (!start.lines().isEmpty() && listsNoFiles(host)));
            // Jobs can put words into these logs, and no state shows what slurmd registered.
            return Outcome.of(
                    KnownErrors.cause(symptom(node, ServiceLog.weight(node)), lost ? List.of(start) : List.of())
                            .map(Finding::asAdvisory)
                            .stream()
                            .toList(),
                    "slurmd is running");
        }
        if (fatal.filter(ABOUT_GPUS.asPredicate()).isEmpty()) {
            return NO_SLURMD;
        }
        // Anyone can send syslog a line under slurmd's tag.
        boolean vouched = own.isPresent() || system.isOfUnit();
        Finding exited = KnownErrors.explain(
                symptom(node, vouched ? Severity.WARNING : ServiceLog.weight(node))
                        .withEvidence(List.of("no slurmd process is running")),
                List.of(start));
        return Outcome.failed(vouched ? exited : exited.asAdvisory());
    }

    private static Finding symptom(Observation node, Severity severity) {
        return LaterReasons.finding(
                "SlurmGresInvalid",
                severity,
                node.now(),
                "slurmd exits while it sets up the node's GPUs, so Slurm runs no job here",
                List.of(),
                "Run `slurmd -G`, and make gres.conf and the node's Gres= in slurm.conf agree with `nvidia-smi"
                        + " -L`. Then restart slurmd.");
    }

    private static boolean isInstalled(HostRoot host) throws IOException {
        for (String path : INSTALLED) {
            if (host.exists(path)) {
                return true;
            }
        }
        return false;
    }

    /** GPUs whose files are listed do not depend on detection. */
    private static boolean listsNoFiles(HostRoot host) throws IOException {
        List<String> files = new ArrayList<>();
        boolean exists = host.forEachLine(GRES_CONF, line -> {
            if (files.isEmpty() && line.matches("(?i)[^#]*Files?\\s*=.*")) {
                files.add("File=x");
            }
        });
        if (exists) {
            host.keepForBundle(GRES_CONF, String.join("", files));
        }
        return exists && files.isEmpty();
    }

    /** What slurmd said before it last came up, or up to its last fatal error. Nothing after a clean stop. */
    private static ComponentLog lastStart(ComponentLog log) {
        List<String> last = List.of();
        List<String> open = new ArrayList<>();
        for (String line : log.lines()) {
            if (line.contains(STOPPED)) {
                open.clear();
            } else if (!line.contains(STARTED)) {
                open.add(line);
            }
            if (line.contains(STARTED) || line.contains(STOPPED) || line.contains(FATAL)) {
                last = open;
                open = new ArrayList<>();
            }
        }
        return new ComponentLog(log.place(), open.isEmpty() ? last : open);
    }

    /** slurmd's own file. Its end is enough, since a node without its GPUs gets few jobs. */
    private static Optional<ComponentLog> ownLog(Observation node) throws IOException {
        HostRoot host = node.host();
        Optional<String> kept = node.mode() == Observation.Mode.OFFLINE ? host.text(BUNDLED) : Optional.empty();
        if (kept.isPresent()) {
            return Optional.of(new ComponentLog(
                    kept.get().lines().findFirst().orElse(BUNDLED),
                    kept.get().lines().skip(1).toList()));
        }
        Instant boot = node.get(HostFacts.BOOT).map(Boot::at).orElse(Instant.EPOCH);
        // The file names users and their jobs, so it is read past a bundle's recorder.
        HostRoot unrecorded = new HostRoot(host.root());
        for (String path : LOGS) {
            try {
                if (unrecorded.modified(path).filter(boot::isBefore).isEmpty()) {
                    continue;
                }
                List<String> lines = SyslogFile.tail(unrecorded, path)
                        .orElse("")
                        .lines()
                        .filter(WANTED.asPredicate())
                        .toList();
                if (!lines.isEmpty()) {
                    host.keepForBundle(BUNDLED, path + "\n" + String.join("\n", lines));
                    return Optional.of(new ComponentLog(path, lines));
                }
            } catch (AccessDeniedException needsRoot) {
                // As empty as any other log that needs root.
            }
        }
        return Optional.empty();
    }
}

package dev.gpuvitals.health.machine.internal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.ProcessTable;
import dev.gpuvitals.health.host.internal.NodeProcesses;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * Finds the node's own file systems that are full. Any job can fill one that it can write, and must not drain the
 * node by that. So the finding is advisory, unless no job can be the reason.
 */
final class SpaceCheck implements Check {
    private static final Spec SPEC =
            MachineChecks.spec("host-space", Duration.ofSeconds(60)).on(Trigger.SCHEDULE);

    /** The kubelet evicts pods and deletes images long before a disk is full. What is left after this is no pod's. */
    private static final Duration EVICTION = Duration.ofMinutes(10);

    /** Where the common provisioners keep volumes as plain folders, which have no limit and outlast an eviction. */
    private static final List<String> CLAIMS = List.of(
            "/opt/local-path-provisioner",
            "/var/lib/rancher/k3s/storage",
            "/var/snap/microk8s/common/default-storage",
            "/var/openebs/local");

    /** Counting inodes starts a program. */
    private static final Duration INODES_EVERY = Duration.ofMinutes(10);

    private final LongSupplier ticker;
    private final Meter meter;
    private final Probes probes = new Probes();
    private final Map<String, Long> fullSince = new HashMap<>();
    private final Map<String, Long> countedAt = new HashMap<>();

    SpaceCheck(LongSupplier ticker, Meter meter) {
        this.ticker = ticker;
        this.meter = meter;
    }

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
        if (node.mode() == Observation.Mode.OFFLINE) {
            return new Outcome.Skipped("files do not show how full a file system is");
        }
        long now = ticker.getAsLong();
        Results results = new Results();
        Map<OwnMounts.Own, Probes.Answer<Optional<Space>>> answers = new LinkedHashMap<>();
        for (OwnMounts.Own own : OwnMounts.judged(node, results)) {
            String point = own.mount().point();
            // The image of an immutable OS is always full.
            if (own.isWritable() && !own.mount().options().contains("ro")) {
                Long counted = countedAt.get(point);
                boolean inodes =
                        counted == null || now - counted >= INODES_EVERY.toNanos() || fullSince.containsKey(point);
                countedAt.put(point, inodes ? now : requireNonNull(counted));
                answers.put(own, probes.ask(point, () -> meter.measure(node.host(), own.mount(), inodes)));
            }
        }
        Set<String> points =
                answers.keySet().stream().map(own -> own.mount().point()).collect(Collectors.toSet());
        countedAt.keySet().retainAll(points);
        fullSince.keySet().retainAll(points);
        List<String> measured = new ArrayList<>();
        answers.forEach((own, answer) -> results.look(own.mount().point(), () -> {
            Optional<Space> space = answer.get();
            if (space.isPresent()) {
                measured.add(own.mount().point());
                judge(node, own, space.get(), now).ifPresent(results::add);
            }
        }));
        Outcome outcome = results.outcome(node.standing(SPEC), "there is room on " + String.join(", ", measured));
        return measured.isEmpty() && outcome instanceof Outcome.Passed
                ? new Outcome.Skipped("no writable file system of the node's own can be measured from here")
                : outcome;
    }

    private Optional<Finding> judge(Observation node, OwnMounts.Own own, Space space, long now) throws IOException {
        String point = own.mount().point();
        Optional<Finding> standing = node.standing(SPEC).stream()
                .filter(old -> point.equals(old.subject().name()))
                .max(Comparator.comparing(Finding::severity));
        Optional<String> lack = space.lack(fullSince.containsKey(point) || standing.isPresent());
        if (lack.isEmpty()) {
            fullSince.remove(point);
            return Optional.empty();
        }
        boolean lasted = now - fullSince.computeIfAbsent(point, first -> now) >= EVICTION.toNanos();
        boolean critical =
                standing.filter(old -> old.severity() == Severity.CRITICAL).isPresent()
                        || (lasted && own.isKubelets() && hasKubelet(node) && !hasClaims(node.host()));
        Finding full = LaterReasons.finding(
                        "FileSystemFull",
                        critical ? Severity.CRITICAL : Severity.WARNING,
                        node.now(),
                        own.title() + " is full: it has run out of " + lack.get(),
                        List.of(space.describe()),
                        "Find what fills it with `du -x" + (lack.get().equals("inodes") ? " --inodes" : "h") + " -d 2 "
                                + point + "`, and delete that. Logs, core dumps and old images are the usual causes.")
                .about(Subject.named(Subject.Kind.DISK, point));
        return Optional.of(critical ? full : full.asAdvisory());
    }

    /** Without a kubelet nothing takes a job's files away, and users can write to /tmp and /var/tmp. */
    private static boolean hasKubelet(Observation node) throws IOException {
        ProcessTable processes = node.get(HostFacts.PROCESSES);
        return !NodeProcesses.daemons(node.host(), processes, "kubelet", "kubelite", "k3s", "k3s-server", "k3s-agent")
                .isEmpty();
    }

    private boolean hasClaims(HostRoot host) throws IOException {
        return probes.ask("the folder of the pods' volumes", () -> {
                    for (String folder : CLAIMS) {
                        if (!host.list(folder, name -> name.contains("pvc-")).isEmpty()) {
                            return true;
                        }
                    }
                    return false;
                })
                .get();
    }

    /** See {@link Space#measure}. */
    interface Meter {
        Optional<Space> measure(HostRoot host, MountLine mount, boolean withInodes)
                throws IOException, InterruptedException;
    }
}

package dev.gpuvitals.health.saved.internal;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.check.internal.FixedCheck;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code kubectl get pods} says: the node of each pod, and which of NVIDIA's pods are not ready. It keeps the end of
 * a failing pod's log, for when no rule knows its error. One thread owns it.
 */
public final class PodTable {
    public static final String KIND = "kubectl get pods";

    private static final int MAX_PODS = 20_000;
    private static final int MAX_LOGS = 32;
    private static final int MAX_LINES = 200;
    private static final int MAX_LINE = 1000;

    private static final String NAME = "[a-z0-9][a-z0-9.-]{0,252}+";
    /** It needs no header, which grep drops. A namespace may come first, and the address and the node last. */
    private static final Pattern ROW = Pattern.compile("\\s*+(?:" + NAME + "\\s++)??(?:pod/)?(?<name>" + NAME
            + ")\\s++(?<ready>\\d{1,3})/(?<all>\\d{1,3})\\s++(?<status>[A-Z][\\w:/]{0,39}+)\\s++(?<restarts>\\d++)"
            + "(?: \\(\\w{1,12} ago\\))?\\s++(?<age>\\S++)(?:\\s++(?:<none>|[\\p{XDigit}.:]++)\\s++(?<node>" + NAME
            + "))?");

    private static final Pattern WAITING = Pattern.compile("Init:\\d+/\\d+|PodInitializing|ContainerCreating");
    /** From 25 minutes up. An install takes less. */
    private static final Pattern LONG = Pattern.compile("\\d+[hdy]|(?:2[5-9]|[3-9]\\d|\\d{3})m");

    private static final Pattern INIT = Pattern.compile(".*-validation|k8s-driver-manager");
    /** Each waits for those before it. */
    private static final List<String> ORDER = List.of("driver", "toolkit", "validator", "");

    private static final Pattern NVIDIAS = Pattern.compile("(?:nvidia|nvdp|gpu-feature-discovery|dcgm-exporter)-.*");

    /** Without these, no new container gets a GPU. */
    private static final Pattern NEEDED = Pattern.compile("driver|toolkit|device-plugin|validator");

    private static final Pattern FAILING =
            Pattern.compile("(?:Init:)?(?:\\w*BackOff|\\w*Error|ErrImage\\w+|OOMKilled)");

    private final Map<String, Pod> pods = new LinkedHashMap<>();
    private final Map<String, Tail> tails = new HashMap<>();
    private @Nullable Tail reading;

    /** Takes a line of free text from a host. */
    public void take(String host, String text) {
        if (reading != null) {
            reading.add(text);
        }
        if (text.indexOf('/') < 0) {
            return;
        }
        Matcher row = ROW.matcher(text);
        if (!row.lookingAt()) {
            return;
        }
        String name = row.group("name");
        String status = row.group("status");
        Optional<String> node = Optional.ofNullable(row.group("node"));
        boolean isReady = status.equals("Completed")
                || (status.equals("Running") && row.group("ready").equals(row.group("all")));
        // A pod outlives its node's reboot, and then waits again. Its restarts show that.
        boolean isStuck = WAITING.matcher(status).matches()
                && row.group("restarts").equals("0")
                && LONG.matcher(row.group("age")).lookingAt();
        // A large cluster's other pods must leave room for NVIDIA's that fail.
        if (pods.size() < (!isReady && NVIDIAS.matcher(name).matches() ? MAX_PODS : MAX_PODS - 1000)) {
            pods.put(name, new Pod(name, node, node.orElse(host), status, isReady, isStuck));
        }
    }

    /** Whether that is an init container of a pod that is ready. They log errors until what they wait for is there. */
    public boolean hasFinished(String pod, String container) {
        Pod known = pods.get(pod);
        return known != null && known.isReady() && INIT.matcher(container).matches();
    }

    public Optional<String> nodeOf(String pod) {
        return Optional.ofNullable(pods.get(pod)).flatMap(Pod::node);
    }

    /** NVIDIA's pods by the key of their host. */
    public Map<String, List<Pod>> byHost() {
        return pods.values().stream()
                .filter(pod -> NVIDIAS.matcher(pod.name()).matches())
                .collect(Collectors.groupingBy(Pod::host, LinkedHashMap::new, Collectors.toList()));
    }

    /** The check of one host's pods. It is for a host whose logs have shown no cause. */
    public Check checkOf(List<Pod> own) {
        Optional<Pod> failing = own.stream()
                .filter(Pod::isFailing)
                .min(Comparator.comparing(Pod::isStuck).thenComparingInt(PodTable::rank));
        Outcome outcome = failing.map(pod -> Outcome.failed(finding(pod)))
                .or(() -> own.stream()
                        .filter(pod -> !pod.isReady())
                        .findFirst()
                        .map(pod ->
                                new Outcome.Unknown("the pod " + pod.name() + " is not ready, and nothing says why")))
                .orElseGet(() -> new Outcome.Passed("NVIDIA's pods are ready"));
        return new FixedCheck("listed-pods", List.of(ConditionType.RUNTIME.label()), outcome);
    }

    /** The pod that a file or its folder is named after. */
    Optional<Pod> namedIn(String path) {
        return Stream.of(path.split("[/_]", -1))
                .flatMap(word -> Stream.of(word, word.split("\\.", 2)[0]))
                .map(pods::get)
                .filter(Objects::nonNull)
                .findFirst();
    }

    void beginText(String name, Optional<Pod> pod) {
        reading = pod.filter(own -> own.isFailing() && name.endsWith(".log"))
                .filter(own -> tails.size() < MAX_LOGS || tails.containsKey(own.name()))
                .map(own -> tails.computeIfAbsent(own.name(), absent -> new Tail(name, new ArrayDeque<>())))
                .orElse(null);
    }

    private Finding finding(Pod pod) {
        Tail tail = tails.get(pod.name());
        Finding symptom = LaterReasons.finding(
                "GpuComponentFailing",
                NEEDED.matcher(pod.name()).find() ? Severity.CRITICAL : Severity.WARNING,
                Instant.EPOCH,
                "The pod " + pod.name()
                        + (pod.isStuck() ? " has waited to start for over 25 minutes" : " keeps failing"),
                List.of(KIND + ": " + pod.name() + " " + pod.status()),
                "Read `kubectl describe pod " + pod.name() + "` and `kubectl logs --all-containers "
                        + (pod.isStuck() ? "" : "--previous ") + pod.name()
                        + "`, or give both to `gpu-vitals explain`.");
        return KnownErrors.explain(
                symptom, tail == null ? List.of() : List.of(new ComponentLog(tail.place(), List.copyOf(tail.lines()))));
    }

    private static int rank(Pod pod) {
        return (int)
                ORDER.stream().takeWhile(stage -> !pod.name().contains(stage)).count();
    }

    /**
     * A row of the table.
     *
     * @param host its node, or else the key of the host whose text held the table
     */
    public record Pod(
            String name, Optional<String> node, String host, String status, boolean isReady, boolean isStuck) {
        boolean isFailing() {
            return isStuck || FAILING.matcher(status).matches();
        }
    }

    private record Tail(String place, Deque<String> lines) {
        void add(String line) {
            lines.add(line.substring(0, Math.min(line.length(), MAX_LINE)));
            if (lines.size() > MAX_LINES) {
                lines.remove();
            }
        }
    }
}

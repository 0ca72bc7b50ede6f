package dev.gpuvitals.health.snapshot.internal;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.host.internal.ComponentLog;
import dev.gpuvitals.health.known.internal.KnownErrors;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.internal.LaterReasons;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One pod of {@code kubectl describe pod}. Only NVIDIA's system pods say anything of their node. */
final class DescribedPod {
    private static final int MAX_LINES = 40;

    /** Without one of these, no GPU container starts. */
    private static final Pattern NEEDED =
            Pattern.compile("(?:.*-)?(?:nvidia-(?:driver-|gpu-driver|vgpu-|container-toolkit"
                    + "|(?:gpu-)?device-plugin|operator-validator|cuda-validator|dra-driver)|nvdp-).*");

    private static final Pattern OTHERS =
            Pattern.compile("(?:.*-)?(?:nvidia-(?:dcgm|mig-manager|node-status-exporter|sandbox-"
                    + "|vfio-manager|cc-manager|kata-manager)|dcgm-exporter|gpu-feature-discovery).*");
    private static final Pattern CONTAINER = Pattern.compile("([a-z0-9][a-z0-9-]{0,62}):");
    private static final Pattern FIELD =
            Pattern.compile("(State|Last State|Reason|Exit Code|Ready|Restart Count|Message):\\s*+(.*)");
    private static final Pattern FAILING =
            Pattern.compile("\\w*(?:BackOff|Err|OOMKilled|CannotRun|InvalidImageName)\\w*");

    /** The age reads as {@code 41s (x802 over 3h)}. */
    private static final Pattern WARNING = Pattern.compile(
            "Warning\\s++(\\w++)\\s++\\S++(?: \\(x\\d++ over (\\S+)\\))?\\s++\\S+?(?:, \\S++)?\\s++(.*)");

    /** From 25 minutes up. An install's pods warn for less while they wait for the driver and the toolkit. */
    private static final Pattern LONG = Pattern.compile("(?:\\d+[hdy]|(?:2[5-9]|[3-9]\\d|\\d{3})m).*");

    private final String name;
    private final List<String> lines = new ArrayList<>();
    private String namespace = "";
    private String node = "";
    private String phase = "";
    private String container = "";
    private boolean inLastState;
    private boolean inMessage;
    private boolean sawState;

    /** The first container that fails, and how. */
    private String failed = "";

    private String failure = "";
    private String lastExit = "";
    private String restarts = "0";
    private String notReady = "";
    private String lastingWarning = "";

    DescribedPod(String name) {
        this.name = name;
    }

    /** Tells whether the line is an error that the pod has got over, or one that {@link #outcome} explains. */
    boolean take(String section, String text, boolean indented) {
        int kept = lines.size();
        switch (section) {
            case "Namespace" -> namespace = namespace.isEmpty() ? shortened(text) : namespace;
            case "Node" -> node = node.isEmpty() ? text.split("/", -1)[0] : node;
            case "Status" -> phase = phase.isEmpty() ? text : phase;
            case "Init Containers", "Containers" -> takeContainer(text);
            case "Events" -> takeEvent(text);
            default -> {}
        }
        // A container's script and its last run's message hold errors, which count only if it fails now.
        if (section.endsWith("Containers") && (indented || lines.size() > kept)) {
            return !node.isEmpty() && isNvidias();
        }
        return lines.size() > kept
                && isSystemPod()
                && ((sawState && failed.isEmpty() && !waits())
                        || cause(lines.subList(kept, lines.size())).isPresent());
    }

    boolean isSystemPod() {
        return !node.isEmpty() && (sawState || !lines.isEmpty()) && isNvidias();
    }

    private boolean isNvidias() {
        return NEEDED.matcher(name).matches() || OTHERS.matcher(name).matches();
    }

    String node() {
        return node;
    }

    Outcome outcome() {
        // The containers of a pod that is being deleted exit with errors.
        if (phase.startsWith("Terminating")) {
            return new Outcome.Unknown("pod " + name + " is being deleted");
        }
        boolean waits = waits();
        Optional<Finding> known = waits || !failed.isEmpty() ? cause(lines) : Optional.empty();
        if (known.isPresent()) {
            return Outcome.failed(known.get());
        }
        Optional<String> trouble = failed.isEmpty()
                ? Optional.of(lastingWarning)
                        .filter(reason -> waits && !reason.isEmpty())
                        .map(reason -> "cannot start (" + reason + ")")
                : Optional.of("has a failing container, " + failed + " (" + failure + lastExit
                        + (restarts.equals("0") ? "" : ", " + restarts + " restarts") + ")");
        if (trouble.isPresent()) {
            return Outcome.failed(finding(trouble.get()));
        }
        return waits
                ? new Outcome.Unknown(
                        "pod " + name + " is not ready" + (notReady.isEmpty() ? "" : ": it waits in " + notReady))
                : new Outcome.Passed("NVIDIA's pods that are described are ready");
    }

    private boolean waits() {
        return (!notReady.isEmpty() || phase.equals("Pending")) && !phase.equals("Succeeded");
    }

    private Optional<Finding> cause(List<String> errors) {
        return KnownErrors.cause(symptom("is not ready"), List.of(log(errors)));
    }

    private ComponentLog log(List<String> errors) {
        return new ComponentLog("kubectl describe pod " + name, errors);
    }

    private Finding symptom(String trouble) {
        return LaterReasons.finding(
                "GpuComponentFailing",
                NEEDED.matcher(name).matches() ? Severity.CRITICAL : Severity.WARNING,
                Instant.EPOCH,
                "Pod " + name + " " + trouble,
                List.of("pod " + namespace + "/" + name + " " + trouble),
                "");
    }

    private Finding finding(String trouble) {
        String logs = "Run `kubectl logs -n " + namespace + " " + name + " -c " + failed
                + " --previous`, and give that to `gpu-vitals explain`.";
        String remedy = failure.contains("Image")
                ? "Check that the image and tag exist for this node's OS, and that the node can reach and log in to the registry."
                : failure.equals("OOMKilled") || lastExit.contains("OOMKilled")
                        ? "Raise the container's memory limit in the chart's values."
                        : failed.isEmpty() ? "Run `gpu-vitals doctor` on the node for the cause." : logs;
        return KnownErrors.explain(symptom(trouble).withRemedy(Action.FIX_SOFTWARE, remedy), List.of(log(lines)));
    }

    private void takeContainer(String text) {
        Matcher begins = CONTAINER.matcher(text);
        Matcher field = FIELD.matcher(text);
        if (field.matches()) {
            inMessage = field.group(1).equals("Message");
            takeField(field.group(1), field.group(2));
        } else if (inMessage) {
            keep(text);
        } else if (begins.matches()) {
            container = begins.group(1);
        }
    }

    private void takeField(String key, String value) {
        if (key.equals("Reason")
                && !inLastState
                && failed.isEmpty()
                && FAILING.matcher(shortened(value)).matches()) {
            failed = container;
            failure = shortened(value);
        }
        boolean own = !failed.isEmpty() && container.equals(failed);
        switch (key) {
            case "State", "Last State" -> {
                sawState = true;
                inLastState = key.equals("Last State");
            }
            case "Reason" -> lastExit = own && inLastState && value.equals("OOMKilled") ? ", OOMKilled" : lastExit;
            case "Exit Code" -> lastExit = own && lastExit.isEmpty() ? ", exit code " + shortened(value) : lastExit;
            case "Restart Count" -> restarts = own ? shortened(value) : restarts;
            case "Ready" -> notReady = notReady.isEmpty() && value.equals("False") ? container : notReady;
            default -> keep(value);
        }
    }

    private void takeEvent(String text) {
        Matcher warning = WARNING.matcher(text);
        if (warning.matches()) {
            keep(warning.group(3));
            if (lastingWarning.isEmpty()
                    && warning.group(2) != null
                    && LONG.matcher(warning.group(2)).matches()) {
                lastingWarning = shortened(warning.group(1));
            }
        }
    }

    private void keep(String line) {
        if (!line.isEmpty() && lines.size() < MAX_LINES) {
            lines.add(line);
        }
    }

    private static String shortened(String word) {
        return word.substring(0, Math.min(word.length(), 63));
    }
}

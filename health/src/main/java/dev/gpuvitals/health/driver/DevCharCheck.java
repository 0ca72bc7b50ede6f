package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.fact.HostFacts;
import dev.gpuvitals.health.host.internal.DriverRoot;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.operator.InstallGrace;
import dev.gpuvitals.health.operator.OperatorState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * systemd knows a container's devices by their links in {@code /dev/char}. Where one is missing, the next
 * {@code daemon-reload} takes that device from every running container.
 */
final class DevCharCheck implements Check {
    /** The links follow the device nodes by a moment, so one sighting is not enough. */
    private static final Spec SPEC =
            new Spec("dev-char-links", ConditionType.DEGRADED, Duration.ofSeconds(60), Duration.ofSeconds(1));

    private static final Pattern GPU_NODE = Pattern.compile("nvidia(\\d{1,3})");
    private static final Pattern UVM_MAJOR = Pattern.compile("^ *(\\d+) nvidia-uvm$", Pattern.MULTILINE);
    private static final String MAJOR = "195";

    private final InstallGrace grace = new InstallGrace();

    @Override
    public Spec spec() {
        return SPEC;
    }

    @Override
    public Outcome run(Observation node) throws IOException {
        if (node.get(KernelModule.FACT).isEmpty()) {
            return new Outcome.Skipped("the nvidia module is not loaded");
        }
        List<String> evidence = new ArrayList<>();
        for (Map.Entry<String, String> device : deviceNumbers(node).entrySet()) {
            String link = "/dev/char/" + device.getValue();
            if (node.host().linkTarget(link).isEmpty()) {
                evidence.add(link + " is missing for " + device.getKey());
            }
        }
        if (evidence.isEmpty()) {
            grace.reset();
            return new Outcome.Passed("every NVIDIA device has its link in /dev/char");
        }
        if (!node.get(HostFacts.PROCESSES).showsHost()) {
            return new Outcome.Skipped("this is a container's /dev, and not the host's");
        }
        Optional<String> exposed = node.get(SystemdCgroups.EXPOSURE);
        if (exposed.isEmpty()) {
            return new Outcome.Skipped("no container here depends on the links in /dev/char");
        }
        Optional<String> excuse = node.get(OperatorState.FACT).present() ? grace.excuse(node) : Optional.empty();
        if (excuse.isPresent()) {
            return new Outcome.Passed("the validator has yet to make the links, but " + excuse.get());
        }
        evidence.add(exposed.get());
        return Outcome.failed(Finding.of(
                Reason.DEV_CHAR_LINKS_MISSING,
                Severity.WARNING,
                node.now(),
                "NVIDIA devices have no links in /dev/char, so `systemctl daemon-reload` would take the GPUs from running"
                        + " containers",
                evidence,
                "Run `nvidia-ctk system create-dev-char-symlinks --create-all`, and add a udev rule that runs it whenever"
                        + " the driver loads. Restart containers that already say \"Failed to initialize NVML: Unknown"
                        + " Error\"."));
    }

    /** The {@code major:minor} of each device node that a GPU container gets. */
    private static Map<String, String> deviceNumbers(Observation node) throws IOException {
        boolean managed = node.get(OperatorState.FACT).managesDriver();
        List<String> names = managed
                ? DriverRoot.view(node.host()).list(DriverRoot.PATH + "/dev")
                : node.host().list("/dev");
        Map<String, String> numbers = new TreeMap<>();
        for (String name : names) {
            Matcher gpu = GPU_NODE.matcher(name);
            if (gpu.matches()) {
                numbers.put(name, MAJOR + ":" + gpu.group(1));
            } else if (name.equals("nvidiactl")) {
                numbers.put(name, MAJOR + ":255");
            } else if (name.equals("nvidia-uvm")) {
                node.host()
                        .text("/proc/devices")
                        .map(UVM_MAJOR::matcher)
                        .filter(Matcher::find)
                        .ifPresent(major -> numbers.put(name, major.group(1) + ":0"));
            }
        }
        return numbers;
    }
}

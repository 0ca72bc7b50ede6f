package dev.gpuvitals.health.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.Secrets;
import dev.gpuvitals.health.host.internal.DriverRoot;
import dev.gpuvitals.health.operator.OperatorState;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The last lines of the fabric manager's log; none if it has no log. */
record ManagerLog(String file, List<String> lines) {
    private static final int TAIL_BYTES = 4096;
    private static final int LINES = 3;
    private static final Pattern REFUSAL = Pattern.compile(
            "interface version (\\d[\\d.]{1,20}) don't match with driver version (\\d+(?:\\.\\d+){1,2})");

    static ManagerLog read(Observation node) throws IOException {
        boolean inContainer = node.get(OperatorState.FACT).managesDriver();
        HostRoot host = inContainer ? DriverRoot.view(node.host()) : node.host();
        String file = (inContainer ? OperatorState.DRIVER_CONTAINER_ROOT : "") + "/var/log/fabricmanager.log";
        List<String> lines = new String(host.tail(file, TAIL_BYTES).orElse(new byte[0]), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        return new ManagerLog(file, lines.subList(Math.max(0, lines.size() - LINES), lines.size()));
    }

    List<String> evidence() {
        return lines.stream().map(line -> file + ": " + Secrets.redact(line)).toList();
    }

    /** The manager's own version, if it last exited because that is not this driver's. It checks at every start. */
    Optional<String> versionThatRefused(String driver) {
        return lines.stream()
                .map(REFUSAL::matcher)
                .filter(Matcher::find)
                .filter(refusal -> refusal.group(2).equals(driver))
                .map(refusal -> refusal.group(1))
                .findFirst();
    }
}

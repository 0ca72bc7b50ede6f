package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the names of the kubelet's log files tell about pods, with no API server. Names of objects hold no underscore. */
final class PodLogs {
    private static final String PODS = "/var/log/pods";
    private static final String CONTAINERS = "/var/log/containers";
    private static final Pattern POD = Pattern.compile("([^_]+)_([^_]+)_([^_]+)");
    private static final Pattern CONTAINER = Pattern.compile("([^_]+)_([^_]+)_([^_]+)-[0-9a-f]{64}\\.log");

    private final HostRoot host;

    PodLogs(HostRoot host) {
        this.host = host;
    }

    /** The UID of each {@code namespace/pod}. A pod that was made again under its name has its newest. */
    Map<String, String> uids() throws IOException {
        Map<String, String> uids = new HashMap<>();
        for (String folder : host.list(PODS)) {
            Matcher name = POD.matcher(folder);
            if (name.matches()) {
                String pod = name.group(1) + "/" + name.group(2);
                String earlier = uids.get(pod);
                if (earlier == null || modified(folder).isAfter(modified(pod.replace('/', '_') + "_" + earlier))) {
                    uids.put(pod, name.group(3));
                }
            }
        }
        return uids;
    }

    Optional<Allocation.Container> container(String containerId) throws IOException {
        return first(CONTAINERS, "-" + containerId + ".log", CONTAINER)
                .map(name -> new Allocation.Container(name.group(2), name.group(1), name.group(3)));
    }

    Optional<Allocation.Container> pod(String uid) throws IOException {
        return first(PODS, "_" + uid, POD).map(name -> new Allocation.Container(name.group(1), name.group(2), ""));
    }

    private Optional<Matcher> first(String folder, String ending, Pattern form) throws IOException {
        return host.list(folder).stream()
                .filter(name -> name.endsWith(ending))
                .map(form::matcher)
                .filter(Matcher::matches)
                .findFirst();
    }

    private Instant modified(String folder) throws IOException {
        return host.modified(PODS + "/" + folder).orElse(Instant.MIN);
    }
}

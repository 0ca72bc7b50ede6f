package dev.gpuvitals.health.host;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A pod, known by its log folder. The kubelet makes that folder before any container starts, so it shows a pod on a
 * node where nothing can run.
 */
public record PodFolder(String namespace, String name, String uid) {
    public static final String LOGS = "/var/log/pods";

    public static List<PodFolder> list(HostRoot host) throws IOException {
        return list(host, pod -> true);
    }

    /** Those that pass a test, however many others there are. */
    public static List<PodFolder> list(HostRoot host, Predicate<PodFolder> wanted) throws IOException {
        return host.list(LOGS, entry -> parse(entry).filter(wanted).isPresent()).stream()
                .flatMap(entry -> parse(entry).stream())
                .toList();
    }

    private static Optional<PodFolder> parse(String entry) {
        String[] parts = entry.split("_", -1);
        return parts.length == 3 ? Optional.of(new PodFolder(parts[0], parts[1], parts[2])) : Optional.empty();
    }

    /** It holds a folder for each container that has started. */
    public String path() {
        return LOGS + "/" + namespace + "_" + name + "_" + uid;
    }

    /** {@code namespace/name}. */
    public String qualifiedName() {
        return namespace + "/" + name;
    }
}

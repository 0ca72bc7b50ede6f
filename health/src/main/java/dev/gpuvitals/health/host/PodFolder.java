package dev.gpuvitals.health.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A pod, known by its log folder. The kubelet makes that folder before any container starts, so it shows a pod on a
 * node where nothing can run.
 */
public record PodFolder(String namespace, String name, String uid) {
    private static final String LOGS = "/var/log/pods";

    public static List<PodFolder> list(HostRoot host) throws IOException {
        List<PodFolder> pods = new ArrayList<>();
        for (String entry : host.list(LOGS)) {
            String[] parts = entry.split("_", -1);
            if (parts.length == 3) {
                pods.add(new PodFolder(parts[0], parts[1], parts[2]));
            }
        }
        return pods;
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

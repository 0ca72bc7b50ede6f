package dev.gpuvitals.health.host.internal;

import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;

/**
 * Finds where the driver container's root is mounted. The mount spreads to the runtime's mount namespace, and from there
 * to process 1 only if the two share their mounts. Under OpenShift's {@code kubens.service} they do not.
 */
public final class DriverRoot {
    public static final String PATH = "/run/nvidia/driver";

    /** Where {@code kubens.service} pins its namespace. */
    private static final String KUBENS = "/run/kubens/mnt";

    private DriverRoot() {}

    /** The root to read {@link #PATH} under: the host's, unless only the runtime's namespace has a driver there. */
    public static HostRoot view(HostRoot host) throws IOException {
        if (!host.exists(PATH) || host.exists(PATH + "/proc/driver/nvidia/version")) {
            return host;
        }
        for (HostProcess daemon : daemons(host)) {
            if (new ProcessOrigin(host, daemon.pid()).shares("mnt").orElse(false)) {
                continue;
            }
            try {
                Optional<HostRoot> view = host.rootOf(daemon.pid());
                if (view.isPresent() && view.get().exists(PATH + "/usr")) {
                    return view.get();
                }
            } catch (AccessDeniedException denied) {
                if (isMounted(host, daemon.pid()) && !isMounted(host, 1)) {
                    throw denied;
                }
            }
        }
        return host;
    }

    /** Whether a mount that is not found may lie in a namespace that no running daemon leads to, as while the runtime restarts. */
    public static boolean mayBeOutOfSight(HostRoot host) throws IOException {
        return (host.processes().showsHost() || host.exists(KUBENS))
                && daemons(host).isEmpty();
    }

    private static List<HostProcess> daemons(HostRoot host) throws IOException {
        return NodeProcesses.daemons(host, host.processes(), "crio", "containerd", "dockerd", "kubelet");
    }

    private static boolean isMounted(HostRoot host, int pid) throws IOException {
        return DriverMounts.read(host, pid)
                .flatMap(table -> table.covering(PATH))
                .filter(mount -> mount.mountPoint().equals(PATH))
                .isPresent();
    }
}

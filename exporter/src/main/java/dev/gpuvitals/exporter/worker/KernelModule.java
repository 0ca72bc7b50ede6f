package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.util.Optional;

/** The host's nvidia module, as sysfs shows it. What cannot be read is no reason to stay away from the driver. */
final class KernelModule {
    private static final String FOLDER = "/sys/module/nvidia";

    private final HostRoot host;

    KernelModule(HostRoot host) {
        this.host = host;
    }

    /** Its version if it is loaded and ready, which is empty text if sysfs does not tell. */
    Optional<String> version() throws IOException {
        return host.exists(FOLDER)
                        && host.value(FOLDER + "/initstate").orElse("live").equals("live")
                ? Optional.of(host.value(FOLDER + "/version").orElse(""))
                : Optional.empty();
    }

    /** Starting NVML now could load a module, and so get in the way of the installer of another. */
    boolean isAwaited() {
        try {
            return version().isEmpty() && !host.pci().gpus().isEmpty();
        } catch (IOException unreadable) {
            return false;
        }
    }
}

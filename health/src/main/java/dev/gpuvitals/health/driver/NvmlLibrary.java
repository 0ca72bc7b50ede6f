package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * An installed NVML library, which stands for the whole user-space half of the driver.
 *
 * @param link the path that programs load
 * @param version what the name of the file behind it says
 */
record NvmlLibrary(String link, String version) {
    private static final String NAME = "libnvidia-ml.so.";

    /** The host itself, then where GKE and Talos put a driver. */
    private static final List<String> HOST_ROOTS = List.of("", "/home/kubernetes/bin/nvidia", "/usr/local/glibc");

    private static final List<String> FOLDERS =
            List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/lib64", "/usr/lib");

    static Optional<NvmlLibrary> onHost(HostRoot host) throws IOException {
        for (String root : HOST_ROOTS) {
            Optional<NvmlLibrary> library = under(host, root);
            if (library.isPresent()) {
                return library;
            }
        }
        return Optional.empty();
    }

    static Optional<NvmlLibrary> under(HostRoot host, String root) throws IOException {
        for (String folder : FOLDERS) {
            String link = root + folder + "/" + NAME + "1";
            if (host.exists(link)) {
                String file = String.valueOf(host.resolve(link).getFileName());
                Optional<String> version = KernelModule.versionIn(file.replace(NAME, ""));
                if (version.isPresent()) {
                    return Optional.of(new NvmlLibrary(link, version.get()));
                }
            }
        }
        return Optional.empty();
    }
}

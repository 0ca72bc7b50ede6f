package dev.gpuvitals.health.driver;

import dev.gpuvitals.health.check.Observation.Fact;
import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The loaded {@code nvidia} module.
 *
 * @param version such as {@code 535.161.08}, if the module shows one
 */
public record KernelModule(Optional<String> version) {
    /** Empty while it is not loaded. Reading it takes none of the driver's locks. */
    public static final Fact<Optional<KernelModule>> FACT = node -> read(node.host());

    static final String FOLDER = "/sys/module/nvidia";
    static final String PROC = "/proc/driver/nvidia";

    private static final Pattern VERSION = Pattern.compile("(?<![\\w.])\\d{3,4}\\.\\d{1,3}(?:\\.\\d{1,3})?(?![\\w.])");

    /** The first driver version in a text. */
    static Optional<String> versionIn(String text) {
        Matcher found = VERSION.matcher(text);
        return found.find() ? Optional.of(found.group()) : Optional.empty();
    }

    private static Optional<KernelModule> read(HostRoot host) throws IOException {
        Optional<String> text = host.value(FOLDER + "/version");
        if (text.isEmpty()) {
            text = host.value(PROC + "/version");
        }
        return text.isPresent() || host.exists(FOLDER)
                ? Optional.of(new KernelModule(text.flatMap(KernelModule::versionIn)))
                : Optional.empty();
    }
}

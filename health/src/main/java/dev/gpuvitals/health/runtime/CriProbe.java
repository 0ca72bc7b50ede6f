package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.runtime.config.Effective;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Asks a container runtime whether it is alive. Called by one thread at a time. */
@FunctionalInterface
public interface CriProbe extends AutoCloseable {
    /** Returns within a few seconds. {@code socket} lies under the host root, and need not exist. */
    Reply ask(Path socket) throws IOException;

    /** Drops any connection. The probe may be used again. */
    @Override
    default void close() {}

    /** How one probe ended. */
    sealed interface Reply {}

    /**
     * The runtime answered and is ready.
     *
     * @param config the settings that it reports as in effect
     */
    record Answer(String name, String version, Optional<Effective> config) implements Reply {}

    /** It did not. */
    record Silence(Cause cause) implements Reply {}

    /** The ways of not answering. */
    enum Cause {
        NO_SOCKET("the socket does not exist"),
        REFUSED("the socket refuses connections"),
        TIMED_OUT("the socket accepts connections, but calls time out"),
        NO_CRI("the daemon answers, but its CRI plugin is not loaded"),
        NOT_READY("the daemon answers that it is not ready");

        private final String description;

        Cause(String description) {
            this.description = description;
        }

        String description() {
            return description;
        }
    }
}

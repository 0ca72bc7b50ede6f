package dev.gpuvitals.health.operator;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.PodFolder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells whether a pod of some name is on the node, and lists the pods only when one has come or gone. For one thread. */
final class PodNameWatch {
    /** A file system's clock is coarse, so a change just after a listing may leave the folder's time as it was. */
    private static final Duration SETTLED = Duration.ofSeconds(2);

    private final Predicate<PodFolder> wanted;
    private Optional<Instant> listedAsOf = Optional.empty();
    private boolean found;

    PodNameWatch(Predicate<PodFolder> wanted) {
        this.wanted = wanted;
    }

    boolean isAnyIn(HostRoot host) throws IOException {
        Optional<Instant> changed = host.modified(PodFolder.LOGS);
        if (changed.isEmpty()) {
            return false;
        }
        if (!changed.equals(listedAsOf)) {
            boolean settled =
                    Duration.between(changed.get(), Instant.now()).abs().compareTo(SETTLED) > 0;
            found = !PodFolder.list(host, wanted).isEmpty();
            listedAsOf = settled ? changed : Optional.empty();
        }
        return found;
    }
}

package dev.gpuvitals.health.check;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the checks of one round may look at. Safe to share between threads. */
public final class Observation {
    private final HostRoot host;
    private final Instant now;
    private final Mode mode;
    private final CheckSettings settings;
    private final Telemetry telemetry;
    private final ClusterFacts cluster;
    private final Set<PciAddress> containedErrors;
    private final Map<String, List<Finding>> standing;
    private final Map<Integer, Severity> xidSeverities;
    private final Map<Fact<?>, Object> facts = new ConcurrentHashMap<>();

    public Observation(
            HostRoot host, Instant now, Mode mode, CheckSettings settings, Telemetry telemetry, ClusterFacts cluster) {
        this(host, now, mode, settings, telemetry, cluster, Set.of());
    }

    public Observation(
            HostRoot host,
            Instant now,
            Mode mode,
            CheckSettings settings,
            Telemetry telemetry,
            ClusterFacts cluster,
            Set<PciAddress> containedErrors) {
        this(host, now, mode, settings, telemetry, cluster, containedErrors, Map.of(), Map.of());
    }

    /**
     * With all that the monitor knows.
     *
     * @param standing the raised findings of each check, by its name
     * @param xidSeverities the user's own severity for some codes
     */
    public Observation(
            HostRoot host,
            Instant now,
            Mode mode,
            CheckSettings settings,
            Telemetry telemetry,
            ClusterFacts cluster,
            Set<PciAddress> containedErrors,
            Map<String, List<Finding>> standing,
            Map<Integer, Severity> xidSeverities) {
        this.standing = Map.copyOf(standing);
        this.xidSeverities = Map.copyOf(xidSeverities);
        this.containedErrors = Set.copyOf(containedErrors);
        this.host = host;
        this.now = now;
        this.mode = mode;
        this.settings = settings;
        this.telemetry = telemetry;
        this.cluster = cluster;
    }

    public HostRoot host() {
        return host;
    }

    /** The wall clock. It may jump, so durations between rounds come from a monotonic clock. */
    public Instant now() {
        return now;
    }

    public Mode mode() {
        return mode;
    }

    public CheckSettings settings() {
        return settings;
    }

    public Telemetry telemetry() {
        return telemetry;
    }

    public ClusterFacts cluster() {
        return cluster;
    }

    /** Whether the Xids of a GPU say that its uncorrectable memory errors were all contained. */
    public boolean wereErrorsContained(PciAddress gpu) {
        return containedErrors.contains(gpu);
    }

    /** A check's findings that have been raised and not yet released, those from before a restart too. */
    public List<Finding> standing(Check.Spec check) {
        return standing.getOrDefault(check.name(), List.of());
    }

    /** The user's own severity for some Xid codes. */
    public Map<Integer, Severity> xidSeverities() {
        return xidSeverities;
    }

    /** Reads a fact that several checks need, once a round. No lock is held, so a blocked read stalls one check. */
    @SuppressWarnings("unchecked") // Each value is stored under the fact that made it.
    public <T> T get(Fact<T> fact) throws IOException {
        Object known = facts.get(fact);
        if (known != null) {
            return (T) known;
        }
        T read = fact.read(this);
        facts.put(fact, read);
        return read;
    }

    /** Something derived from the host. Keep it in a constant: its identity is the cache key. */
    @FunctionalInterface
    public interface Fact<T> {
        T read(Observation node) throws IOException;
    }

    /** Who is asking. */
    public enum Mode {
        /** {@code doctor --offline}: files only; no socket, program or driver. */
        OFFLINE,
        /** {@code doctor}: one live round, with no earlier round to compare. */
        ONCE,
        /** The running agent. */
        CONTINUOUS
    }
}

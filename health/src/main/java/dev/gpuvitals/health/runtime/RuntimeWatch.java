package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.host.HostProcess;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Probes the runtime for all the checks that want to know. Safe for any thread; one probe runs at a time. */
final class RuntimeWatch implements AutoCloseable {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    private static final Logger LOG = LoggerFactory.getLogger(RuntimeWatch.class);

    private final CriProbe probe;
    private final LongSupplier nanoClock;
    private final Changes daemons = new Changes();
    private final Changes sockets = new Changes();

    private volatile @Nullable Taken latest;
    private String watched = "";
    private long stateBegan;

    RuntimeWatch(CriProbe probe, LongSupplier nanoClock) {
        this.probe = probe;
        this.nanoClock = nanoClock;
    }

    /** Empty offline, and for a runtime that is not on a unix socket. */
    Optional<Pulse> pulse(Observation node, ContainerRuntime runtime, Duration maxAge) throws IOException {
        if (node.mode() == Observation.Mode.OFFLINE || !runtime.socket().startsWith("/")) {
            return Optional.empty();
        }
        if (node.mode() == Observation.Mode.ONCE) {
            return Optional.of(settled(node, runtime));
        }
        Taken taken = latest;
        boolean fresh = taken != null && nanoClock.getAsLong() - taken.at() < maxAge.toNanos();
        return Optional.of(taken != null && fresh ? taken.pulse() : take(node, runtime));
    }

    @Override
    public synchronized void close() {
        probe.close();
    }

    /** A single look cannot tell an outage from a restart, so it waits out the grace. */
    private synchronized Pulse settled(Observation node, ContainerRuntime runtime) throws IOException {
        Taken taken = latest;
        Pulse pulse = taken != null ? taken.pulse() : take(node, runtime);
        Duration grace = node.settings().runtimeGrace();
        if (pulse.isOutage(runtime) && pulse.lasted().compareTo(grace) < 0) {
            LOG.warn(
                    "{} does not answer; trying for {} s (--runtime-grace) in case it is only restarting",
                    runtime.label(),
                    grace.toSeconds());
        }
        while (pulse.isOutage(runtime) && pulse.lasted().compareTo(grace) < 0) {
            try {
                Thread.sleep(RETRY_PAUSE.toMillis());
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("stopped while waiting for " + runtime.label() + " to answer");
            }
            pulse = take(node, runtime);
        }
        return pulse;
    }

    private synchronized Pulse take(Observation node, ContainerRuntime runtime) throws IOException {
        Optional<BasicFileAttributes> socket = node.host().attributes(runtime.socket());
        Optional<Instant> listening = socket.map(file -> file.lastModifiedTime().toInstant());
        boolean restarted = sockets.see(listening, node.now());
        restarted |= daemons.see(runtime.daemon().map(HostProcess::pid), node.now());
        Taken before = runtime.socket().equals(watched) ? latest : null;
        if (restarted || before == null) {
            probe.close();
        }
        watched = runtime.socket();

        long asked = nanoClock.getAsLong();
        CriProbe.Reply reply = probe.ask(node.host().resolve(runtime.socket()));
        long now = nanoClock.getAsLong();
        Optional<CriProbe.Answer> answer = reply instanceof CriProbe.Answer good ? Optional.of(good) : Optional.empty();

        Instant since = node.now();
        if (before == null
                || (answer.isPresent() && (restarted || !before.pulse().isAnswering()))) {
            stateBegan = asked;
        } else if (answer.isEmpty() && before.pulse().isAnswering()) {
            stateBegan = before.at();
            since = since.minusNanos(asked - before.at());
        } else {
            since = before.pulse().since();
        }
        Duration lasted = Duration.ofNanos(now - stateBegan);
        if (before == null || (answer.isPresent() && lasted.compareTo(Pulse.steadyAfter(node.settings())) >= 0)) {
            daemons.forget();
            sockets.forget();
        }
        // A daemon that hangs at start makes no socket, and without the host's pids a new socket is the only sign.
        List<Instant> restarts = daemons.times().size() >= sockets.times().size() ? daemons.times() : sockets.times();
        Optional<CriProbe.Answer> lastAnswer =
                answer.isPresent() || before == null ? answer : before.pulse().lastAnswer();
        Pulse pulse = new Pulse(reply, lastAnswer, lasted, since, listening, restarts);
        latest = new Taken(pulse, now);
        return pulse;
    }

    private record Taken(Pulse pulse, long at) {}
}

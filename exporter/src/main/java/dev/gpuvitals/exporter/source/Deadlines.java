package dev.gpuvitals.exporter.source;

import java.time.Duration;

/**
 * Every time limit of the worker and its supervisor, as multiples of one, so that a drill can shorten them together.
 *
 * @param poll the longest that one poll of nv-hostengine may take
 */
public record Deadlines(Duration poll) {
    static final String PROPERTY = "gpuvitals.worker.deadline";

    /** Ten seconds, or the milliseconds in the system property {@code gpuvitals.worker.deadline}. */
    public static Deadlines configured() {
        return new Deadlines(Duration.ofMillis(Math.max(100, Long.getLong(PROPERTY, 10_000))));
    }

    /** The time between heartbeats, and between the rounds in which deadlines are counted. */
    public Duration beat() {
        return poll.dividedBy(10);
    }

    /** Longer than for an engine, because missing it is held against the node. */
    public Duration driverCall() {
        return poll.multipliedBy(3).dividedBy(2);
    }

    /** Without persistence mode, the first open and the last close of each GPU take seconds. */
    public Duration driverStart() {
        return poll.multipliedBy(9);
    }

    /** Setting up watches, which may start the profiling module. */
    public Duration engineSetUp() {
        return poll.multipliedBy(3);
    }

    /** How long a worker has to shut its libraries down, before SIGKILL. */
    public Duration stop() {
        return beat().multipliedBy(3);
    }

    /** Heartbeats go on while a native call hangs, so silence means that the whole worker is stuck. */
    Duration silence() {
        return poll.multipliedBy(2);
    }

    /** Not scaled: a JVM under a tight CPU limit starts slowly, however short the drill. */
    Duration jvmStart() {
        return Duration.ofSeconds(60);
    }

    Duration shortestPause() {
        return poll.dividedBy(20);
    }

    Duration longestPause() {
        return poll.multipliedBy(3);
    }

    /** A worker that delivered for this long ends a run of failures. */
    Duration stable() {
        return poll.multipliedBy(6);
    }
}

package dev.gpuvitals.exporter.worker;

import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.sample.SourceEvent.Down;
import java.time.Duration;
import java.util.Optional;

/**
 * Notices a native call that does not return. The sampling thread arms it, and the heartbeat's thread advances it. It
 * reads no clock, so time in which the whole process stood still is not held against the driver.
 */
final class Watchdog {
    private final Duration beat;
    private Cause cause = Cause.FAILED;
    private String subject = "";
    private Duration limit = Duration.ZERO;
    private long beatsLeft = -1;

    Watchdog(Duration beat) {
        this.beat = beat;
    }

    /** Begins to wait for the subject, such as "the driver". */
    synchronized void arm(Cause blame, String awaited, Duration deadline) {
        cause = blame;
        subject = awaited;
        limit = deadline;
        beatsLeft = deadline.toMillis() / beat.toMillis();
    }

    synchronized void disarm() {
        beatsLeft = -1;
    }

    /** Counts one beat, and reports the call if that was one too many. */
    synchronized Optional<Down> beat() {
        return beatsLeft >= 0 && beatsLeft-- == 0
                ? Optional.of(new Down(cause, subject + " did not answer within " + limit.toSeconds() + " s"))
                : Optional.empty();
    }
}

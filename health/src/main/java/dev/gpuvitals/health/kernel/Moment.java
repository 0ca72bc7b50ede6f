package dev.gpuvitals.health.kernel;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * A point in time, on two clocks.
 *
 * @param wall for people to read; it may jump
 * @param micros since boot, for every decision
 */
public record Moment(Instant wall, long micros) {

    public Moment plus(Duration time) {
        return new Moment(wall.plus(time), micros + TimeUnit.MICROSECONDS.convert(time));
    }

    /** The time from an earlier moment to this one. */
    public Duration since(Moment earlier) {
        return Duration.of(micros - earlier.micros, ChronoUnit.MICROS);
    }

    /** The moment at so many microseconds since boot, but no later than this one. */
    public Moment backTo(long earlier) {
        return earlier >= micros ? this : new Moment(wall.minus(micros - earlier, ChronoUnit.MICROS), earlier);
    }
}

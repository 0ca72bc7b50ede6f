package dev.gpuvitals.health.kernel;

import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a saved kernel log says about its node at its end. Nothing ages out, since a log does not say when it ends.
 *
 * @param standing the faults that still stand, before diagnosis
 * @param released warnings and critical faults that a later line released
 * @param events how many of the driver's records were found
 * @param ignored how many more were written or quoted by programs
 * @param problem why not all of the log could be judged
 */
public record LogExplanation(
        List<Finding> standing,
        List<Released> released,
        long events,
        long ignored,
        @Nullable String problem) {

    /** A time before this is no date, but the epoch plus an uptime; the epoch itself is no time at all. */
    public static final Instant UNDATED_BEFORE = Instant.parse("2000-01-01T00:00:00Z");

    /**
     * Reads a log of any size in constant memory. One that breaks off is judged as far as it goes.
     *
     * @param drill whether lines written from user space count
     * @param events gets each record as it is found
     * @throws IOException if it is no text, or cannot be read at all
     */
    public static LogExplanation of(
            InputStream log, Map<Integer, Severity> xidSeverities, boolean drill, Consumer<KernelEvent> events)
            throws IOException {
        InputStream text = LogInput.open(log);
        LogReading reading = new LogReading(xidSeverities, drill, ZonedDateTime.now(ZoneId.systemDefault()), events);
        LogScanner scanner = new LogScanner(reading::accept);
        try {
            scanner.scan(text);
            return reading.finish(scanner.bytes() == 0 ? "the log is empty" : null);
        } catch (IOException broken) {
            return reading.finish("the log breaks off after " + scanner.bytes() + " bytes: " + broken.getMessage());
        }
    }

    /** A fault, and why it no longer stands. */
    public record Released(Finding.Key fault, String why) {}
}

package dev.gpuvitals.exporter.otlp;

import dev.gpuvitals.exporter.input.PlainText;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;

/** Turns the SDK's log into one line now and then. It would write a stack trace a minute while a collector is down. */
final class SdkComplaints extends Handler {
    static final Duration QUIET = Duration.ofMinutes(10);

    private static final int LONGEST_LINE = 300;

    /** Held, since the logging library forgets the settings of a logger that nobody holds. */
    private final Logger log = Logger.getLogger("io.opentelemetry");

    private final Consumer<String> out;
    private Instant last = Instant.EPOCH;

    SdkComplaints(Consumer<String> out) {
        this.out = out;
    }

    static String line(@Nullable String message, @Nullable Throwable thrown) {
        String line = thrown == null ? String.valueOf(message) : message + " (" + thrown + ")";
        return PlainText.escape(line.substring(0, Math.min(line.length(), LONGEST_LINE)));
    }

    void attach() {
        log.setUseParentHandlers(false);
        log.addHandler(this);
    }

    @Override
    public synchronized void publish(LogRecord record) {
        if (record.getLevel().intValue() >= Level.WARNING.intValue()
                && Duration.between(last, record.getInstant()).abs().compareTo(QUIET) >= 0) {
            last = record.getInstant();
            out.accept(line(new SimpleFormatter().formatMessage(record), record.getThrown()));
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        log.removeHandler(this);
    }
}

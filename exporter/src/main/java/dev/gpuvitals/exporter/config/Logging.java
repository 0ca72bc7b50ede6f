package dev.gpuvitals.exporter.config;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.gpuvitals.exporter.input.PlainText;
import java.io.PrintStream;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Sends the log to standard error, one line a record, so that no outside text can forge an entry. */
public final class Logging extends Handler {
    private static final String OURS = "dev.gpuvitals";
    private static final int MAX_MESSAGE_LENGTH = 8000;
    private static final int MAX_CAUSES = 5;
    private static final int MAX_FRAMES = 12;

    /** The values of {@code --log-format}. */
    public enum Format {
        TEXT,
        JSON
    }

    /** Held because the JDK forgets a logger, and its level, once nothing refers to it. */
    private final Logger ours = Logger.getLogger(OURS);

    private final Format format;
    private final boolean debug;
    private final PrintStream out;

    Logging(Format format, boolean debug, PrintStream out) {
        this.format = format;
        this.debug = debug;
        this.out = out;
    }

    /** Replaces the handlers of the whole process. Libraries are heard only from warnings up. */
    public static void configure(Format format, boolean debug) {
        Logger root = Logger.getLogger("");
        for (Handler old : root.getHandlers()) {
            root.removeHandler(old);
        }
        Logging logging = new Logging(format, debug, System.err);
        root.setLevel(Level.WARNING);
        logging.ours.setLevel(debug ? Level.FINE : Level.INFO);
        root.addHandler(logging);
    }

    @Override
    public void publish(LogRecord entry) {
        String time = entry.getInstant().truncatedTo(ChronoUnit.MILLIS).toString();
        String level = levelOf(entry.getLevel());
        String message = messageOf(entry);
        if (format == Format.JSON) {
            // The keys are those of Go's slog, which dcgm-exporter uses.
            out.println("{\"time\":\"" + time + "\",\"level\":\"" + level + "\",\"msg\":\""
                    + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(message)) + "\"}");
        } else {
            out.println(time + " " + level + " " + message);
        }
    }

    @Override
    public void flush() {
        out.flush();
    }

    @Override
    public void close() {
        flush();
    }

    private String messageOf(LogRecord entry) {
        StringBuilder text = new StringBuilder(String.valueOf(entry.getMessage()));
        if (entry.getParameters() != null && entry.getParameters().length > 0) {
            text.append(' ').append(Arrays.toString(entry.getParameters()));
        }
        Throwable failure = entry.getThrown();
        for (int depth = 0; failure != null && depth < MAX_CAUSES; depth++) {
            text.append(depth == 0 ? ": " : "; caused by ").append(failure);
            if (debug || entry.getLevel().equals(Level.SEVERE)) {
                Arrays.stream(failure.getStackTrace())
                        .limit(MAX_FRAMES)
                        .forEach(at -> text.append(" at ").append(at));
            }
            failure = failure.getCause();
        }
        return PlainText.escape(
                text.length() > MAX_MESSAGE_LENGTH ? text.substring(0, MAX_MESSAGE_LENGTH) + "..." : text.toString());
    }

    private static String levelOf(Level level) {
        if (level.intValue() >= Level.WARNING.intValue()) {
            return level.intValue() >= Level.SEVERE.intValue() ? "ERROR" : "WARN";
        }
        return level.intValue() >= Level.INFO.intValue() ? "INFO" : "DEBUG";
    }
}

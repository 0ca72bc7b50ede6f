package dev.gpuvitals.health.log.internal;

import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.rule.internal.Log;
import dev.gpuvitals.health.rule.internal.LogRule;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Logs that someone saved, of any size, read one after another in constant memory. It has no thread: each {@link #drain}
 * reads on, and may block. One that breaks off is read as far as it goes, and is then unreadable.
 */
public final class SavedLog implements Logs {
    /** A time before this is no date, but the epoch plus an uptime; the epoch itself is no time at all. */
    public static final Instant UNDATED_BEFORE = Instant.parse("2000-01-01T00:00:00Z");

    private final SavedLines lines = new SavedLines();
    private final SavedMatches matches;
    private final TextListener listener;
    private final LineHost host;
    private final boolean drill;
    private final Executor helper;
    private final JobFeed job;
    private LineRouter router;
    private boolean needsBytes;
    private boolean finished = true;
    private @Nullable String problem;

    /**
     * Has nothing to read until {@link #begin}.
     *
     * @param drill whether lines that programs wrote or quoted count as the kernel's
     * @param now gives the zone and the year of times that have none
     * @param helper scans a large text ahead of the caller
     */
    public SavedLog(boolean drill, ZonedDateTime now, TextListener listener, Executor helper) {
        this(drill, now, listener, helper, JobLines.NONE);
    }

    /** The same, with a reader for the lines of a job. */
    public SavedLog(boolean drill, ZonedDateTime now, TextListener listener, Executor helper, JobLines jobs) {
        this.helper = helper;
        this.drill = drill;
        this.listener = listener;
        matches = new SavedMatches(now);
        host = new LineHost(listener, matches::nextText);
        job = new JobFeed(jobs, host, now);
        router = new LineRouter(List.of(), drill, lines, matches, host, listener, helper, job);
    }

    /** One log, which has been begun. */
    public static SavedLog open(InputStream log, boolean drill, ZonedDateTime now) throws IOException {
        SavedLog saved = new SavedLog(drill, now, TextListener.NONE, Runnable::run);
        saved.begin(log, "");
        return saved;
    }

    /**
     * Goes on to the next log, once the last has been drained, and reads only its first bytes. The caller closes it.
     *
     * @param hostKey whose its lines are, unless they say so themselves
     * @throws IOException if it is no text, or cannot be read at all
     */
    public void begin(InputStream log, String hostKey) throws IOException {
        lines.begin(JsonExport.asLines(LogInput.open(log)));
        matches.nextText();
        host.beginText(hostKey);
        needsBytes = true;
        finished = false;
        problem = null;
    }

    public SavedHosts hosts() {
        return matches.hosts;
    }

    /** Whether the next {@link #drain} goes on in text that has been read, and so cannot block. */
    public boolean hasTextWaiting() {
        return !needsBytes && !finished;
    }

    /** How much of the present log has been read. */
    public long bytes() {
        return lines.bytes();
    }

    /** Whether any of the logs so far can have been this one. */
    public LogStatus statusOfAll(Log log) {
        return router.hasSeen(log) ? LogStatus.FOLLOWING : LogStatus.absent("no line is from " + log.describe());
    }

    /** How many of the driver's records so far did not count, because a program wrote or quoted them. */
    public long ignored() {
        return matches.ignored();
    }

    /** Call it before the first {@link #drain}. */
    @Override
    public void follow(List<LogRule> rules) {
        router = new LineRouter(rules, drill, lines, matches, host, listener, helper, job);
    }

    @Override
    public LogStatus status(Log log) {
        if (!finished) {
            return LogStatus.catchingUp(log);
        }
        if (problem != null) {
            return LogStatus.unreadable(problem);
        }
        return statusOfAll(log);
    }

    /** Reads at most once, so that the caller has the matches of a growing log before the next read blocks. */
    @Override
    public List<LogEvent> drain(Moment now) {
        if (needsBytes && !lines.hasEnded()) {
            try {
                lines.fill();
            } catch (IOException broken) {
                problem = "the log breaks off after " + lines.bytes() + " bytes: " + broken.getMessage();
            }
        }
        while (!matches.isFull() && lines.next()) {
            router.take();
        }
        needsBytes = !matches.isFull();
        if (needsBytes && lines.hasEnded() && !finished) {
            router.endText();
            finished = true;
            problem = problem == null && lines.bytes() == 0 ? "the log is empty" : problem;
        }
        return matches.drain();
    }

    @Override
    public Map<String, String> positions() {
        return Map.of();
    }

    @Override
    public boolean hasMoved() {
        return true;
    }

    @Override
    public void close() {}
}

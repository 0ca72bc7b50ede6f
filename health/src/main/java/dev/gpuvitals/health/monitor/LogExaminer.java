package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.input.internal.Printable;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.log.internal.JobLines;
import dev.gpuvitals.health.log.internal.LogEvent;
import dev.gpuvitals.health.log.internal.LogStatus;
import dev.gpuvitals.health.log.internal.SavedHost;
import dev.gpuvitals.health.log.internal.SavedLog;
import dev.gpuvitals.health.logcheck.internal.ExplainListener;
import dev.gpuvitals.health.logcheck.internal.Explanation;
import dev.gpuvitals.health.rule.internal.BuiltInRules;
import dev.gpuvitals.health.rule.internal.Log;
import dev.gpuvitals.health.rule.internal.RuleFile;
import dev.gpuvitals.health.rule.internal.RuleSet;
import dev.gpuvitals.health.saved.internal.SavedFiles;
import dev.gpuvitals.health.snapshot.internal.PastedOutput;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what someone saved or pasted, and has each host of it judged apart, for {@code explain}. */
final class LogExaminer implements SavedFiles.Reader, AutoCloseable {
    private static final int MAX_UNUSED = 100;

    /** The text of one run's archives, whose members may be gzipped once more. */
    private static final long MAX_ARCHIVED_TEXT = 4L << 30;

    /** These stay as a failed install left them, however the driver came later. */
    private static final Pattern INSTALL_LOG = Pattern.compile("(?:nvidia-installer|/make)\\.log$");

    private final ExplainListener listener;
    private final JobLines job;
    private final HostJudges judges;
    private final FreeText freeText = new FreeText(PastedOutput::new);
    private final SavedLog log;
    private final Conclusion conclusion;
    private final ExecutorService helper = Executors.newSingleThreadExecutor(new Runner().threads("log-filter"));
    private final List<Explanation.Unused> unused = new ArrayList<>();
    private long archivedText;

    /** In a storm, the helper judges one batch of matches while the next is being found. */
    private @Nullable FutureTask<?> judging;

    LogExaminer(HealthSettings given, ExplainListener listener) {
        this.listener = listener;
        job = listener.jobLines();
        // No check can hand over a failing component's log here, so its errors are looked for in every line.
        List<RuleFile> files = Stream.concat(Stream.of(BuiltInRules.errors()), given.rules().files().stream())
                .toList();
        judges = new HostJudges(given.withRules(new RuleSet(files)), listener);
        log = new SavedLog(given.kmsgDrill(), ZonedDateTime.now(ZoneId.systemDefault()), freeText, helper, job);
        conclusion = new Conclusion(log, judges, freeText);
        log.follow(Stream.concat(Stream.of(BuiltInRules.load()), files.stream())
                .flatMap(file -> file.logRules().stream())
                .toList());
    }

    Explanation explain(List<String> paths, InputStream standardInput) throws IOException {
        new SavedFiles(this, freeText.pods).read(paths, standardInput);
        try {
            return conclusion.explain(unused);
        } catch (UncheckedIOException tooManyHosts) {
            throw new IOException(tooManyHosts.getMessage(), tooManyHosts);
        }
    }

    @Override
    public void read(SavedFiles.Text text, InputStream content) throws IOException {
        if (!text.given()
                && INSTALL_LOG.matcher(text.name()).find()
                && log.hosts().hasDriver(text.host())) {
            skip(text.name(), "the kernel's log shows a driver loaded, so a failed install is over");
            return;
        }
        try {
            log.begin(content, text.host());
        } catch (IOException notText) {
            if (text.given()) {
                throw notText;
            }
            skip(text.name(), String.valueOf(notText.getMessage()));
            return;
        }
        job.beginText(text.name());
        try {
            readToEnd(text);
        } finally {
            awaitJudges();
        }
        archivedText += text.archived() ? log.bytes() : 0;
        if (log.bytes() > 0) {
            conclusion.noteText();
        }
        String broken = log.status(Log.KERNEL).problem();
        if (log.bytes() > 0 && !broken.isEmpty()) {
            miss(text.name(), broken);
        }
        if (text.name().contains("gpu_operand_pod")) {
            conclusion.recognise("must-gather");
        }
    }

    private void readToEnd(SavedFiles.Text text) throws IOException {
        while (log.status(Log.KERNEL).state() == LogStatus.State.CATCHING_UP) {
            if (!log.hasTextWaiting()) {
                listener.beforeRead();
            }
            long before = log.bytes();
            List<LogEvent> events = log.drain(new Moment(Instant.EPOCH, 0));
            listener.advanced(log.bytes() - before);
            awaitJudges();
            if (log.hasTextWaiting()) {
                judging = new FutureTask<>(() -> {
                    judges.take(events);
                    return events;
                });
                helper.execute(judging);
            } else {
                judges.take(events);
            }
            for (LogEvent event : events) {
                if (event instanceof LogEvent.Match match) {
                    job.take(match);
                }
            }
            if (text.archived() && archivedText + log.bytes() > MAX_ARCHIVED_TEXT) {
                throw new IOException(
                        "it unpacks to more than the limit of " + (MAX_ARCHIVED_TEXT >> 30) + " GiB of text");
            }
        }
    }

    /** Takes the judges and the listener back from the helper, and throws what they threw there. */
    private void awaitJudges() throws IOException {
        FutureTask<?> batch = judging;
        judging = null;
        if (batch == null) {
            return;
        }
        batch.run(); // It does nothing once the helper has begun it.
        try {
            batch.get();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the reading was interrupted");
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof IOException refusal) {
                throw refusal;
            }
            throw failed.getCause() instanceof RuntimeException own ? own : new IllegalStateException(failed);
        }
    }

    @Override
    public String judge(HostRoot copy, String host, boolean isBundle) throws IOException {
        Explanation.OfHost judged = listener.judge(copy);
        Optional<String> name = judged.host().or(() -> SavedHost.nameOf(host));
        conclusion.addCopy(name, judged.report());
        conclusion.recognise(isBundle ? "gpu-vitals bundle" : "copy of a host's files");
        return name.orElse(host);
    }

    @Override
    public void skip(String name, String why) {
        if (unused.size() < MAX_UNUSED) {
            unused.add(new Explanation.Unused(name, why));
        }
    }

    @Override
    public void miss(String name, String why) {
        skip(name, why);
        conclusion.noteProblem(Printable.quote(name) + ": " + why);
    }

    @Override
    public void close() {
        judges.close();
        helper.shutdown();
    }
}

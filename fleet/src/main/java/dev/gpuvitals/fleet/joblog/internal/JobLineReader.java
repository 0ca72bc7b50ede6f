package dev.gpuvitals.fleet.joblog.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gpuvitals.fleet.joblog.internal.Wording.Role;
import dev.gpuvitals.fleet.joblog.internal.Wording.Trait;
import dev.gpuvitals.health.log.internal.JobLines;
import dev.gpuvitals.health.log.internal.LogEvent;
import dev.gpuvitals.health.log.internal.PatternIndex;
import dev.gpuvitals.health.log.internal.SavedHost;
import dev.gpuvitals.health.model.Finding;
import java.time.Instant;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds out who wrote each line of a job's logs, and hands it to that job's record. One thread owns it. */
final class JobLineReader implements JobLines {
    /** Of a longer message, the start and the end are read: an error is often glued to a long progress bar. */
    private static final int MAX_MESSAGE = 4096;

    /** How many lines are read in full at the start, and after an event, while nothing has shown a job. */
    private static final int WATCHED_LINES = 300;

    private static final int STEPS_OF_A_JOB = 20;

    private static final String PROGRESS = "\\b(?:[Ss]tep|[Ii]ter|[Ii]teration|[Bb]atch)[ :=#\\[(]{1,12}(\\d{1,12})"
            + "|(\\d{1,12})/\\d{1,12} \\[\\d\\d:|\\{'loss': |Avg prompt throughput: [1-9]|\" 200 OK";

    /** Each form of progress holds one. The pattern takes ten times as long to fail, and any {@code " ["} leads to it. */
    private static final List<String> PROGRESS_WORDS = List.of("/", "tep", "ter", "atch", "{'loss'", "Avg ", "200 OK");

    private static final Pattern RANK_IN_NAME =
            Pattern.compile("(?i)((?:node|local|machine)[._-])?(?<![a-z])rank[._-]?(\\d{1,6})(?!\\d)");
    private static final Pattern ATTEMPT_IN_NAME = Pattern.compile("/attempt_(\\d{1,6})/");

    /** The files and pods of NVIDIA's own software, which can print CUDA's errors and is no job. */
    private static final Pattern NODE_SOFTWARE = Pattern.compile("(?:^|[/_])(?:gpu_opera(?:nd|tor)_|gpu-operator-"
            + "|gpu-feature-discovery|dcgm-exporter|nv-hostengine|fabricmanager|nvidia-(?:bug-report|installer|dcgm"
            + "|driver-|device-plugin|container-toolkit|cuda-validator|operator-validator|mig-manager))[^/]*$"
            + "|/pods/(?:nvidia-)?gpu-operator_");

    private final KernelFaults kernel = new KernelFaults();
    private final ZoneId zone;
    private final JobChoice jobs;
    private final Wordings wordings = new Wordings();
    private final Prefixes prefixes = new Prefixes();
    private final Tracebacks tracebacks = new Tracebacks();
    private final Wording anyException = Wordings.with(row -> row.is(Trait.EXCEPTION));
    private final PatternIndex progressIndex = new PatternIndex(List.of(PROGRESS));
    private final Matcher progress = Pattern.compile(PROGRESS).matcher("");
    private final BitSet noRows = new BitSet();

    private JobRecord job;
    private int rankOfFile = -1;
    private boolean textIsNodes;
    private boolean seenJob;
    private boolean textIsJobs;
    private int watched = WATCHED_LINES;
    private int steps;

    JobLineReader(ZoneId zone, Instant now) {
        this.zone = zone;
        jobs = new JobChoice(now);
        job = jobs.current();
    }

    @Override
    public List<String> patterns() {
        return Wordings.sought();
    }

    @Override
    public void beginText(String name) {
        job = jobs.turnTo(name);
        kernel.noteFile(name);
        textIsNodes = NODE_SOFTWARE.matcher(name).find();
        tracebacks.clear();
        textIsJobs = false;
        Matcher found = RANK_IN_NAME.matcher(name);
        rankOfFile = -1;
        while (found.find()) {
            // A node_rank is a host's number.
            rankOfFile = found.group(1) == null ? Integer.parseInt(found.group(2)) : -1;
        }
        job.beginText(found.usePattern(ATTEMPT_IN_NAME).find(0) ? Integer.parseInt(found.group(1)) : -1);
    }

    @Override
    public boolean awaitsLines() {
        return seenJob ? tracebacks.isAnyOpen() || (textIsJobs && job.events.awaitsProgress()) : watched > 0;
    }

    @Override
    public boolean hasSeenJob() {
        return seenJob || steps >= STEPS_OF_A_JOB;
    }

    @Override
    public void take(LogEvent.Match match) {
        kernel.take(match);
    }

    @Override
    public void take(JobLines.Line line) {
        byte[] bytes = line.bytes();
        int from = line.from();
        // An export's entry can hold a whole traceback.
        for (int at = from; at < line.to(); at++) {
            if (bytes[at] == '\n' || bytes[at] == '\r') {
                take(line, from, at);
                from = at + 1;
            }
        }
        take(line, from, line.to());
    }

    /** Whether the logs were a job's. */
    boolean foundJob() {
        return seenJob;
    }

    /** Call it when the logs have ended, with the findings about the hosts and how many of them were judged. */
    Optional<JobVerdict> verdict(List<Finding> standing, int hosts) {
        kernel.noteHosts(hosts);
        if (!seenJob) {
            return Optional.empty();
        }
        return jobs.verdict(kernel, standing);
    }

    private void take(JobLines.Line line, int from, int to) {
        watched = Math.max(0, watched - 1);
        BitSet rows = line.mayMatch() ? wordings.candidates(line.bytes(), from, to) : noRows;
        boolean inTraceback = tracebacks.isAnyOpen();
        boolean wantsProgress = job.events.awaitsProgress() || !hasSeenJob();
        if (from == to || (rows.isEmpty() && !inTraceback && !(wantsProgress && mayBeProgress(line, from, to)))) {
            return;
        }
        tracebacks.countLine();
        String text = new String(line.bytes(), from, to - from, UTF_8);
        text = text.indexOf('\u001b') < 0 ? text : text.replaceAll("\u001b\\[[\\d;]{0,20}[A-Za-z]", "");
        if (text.length() > MAX_MESSAGE) {
            text = text.substring(0, MAX_MESSAGE / 2) + " " + text.substring(text.length() - MAX_MESSAGE / 2);
        }
        boolean matched = false;
        for (int start = 0, end; start < text.length(); start = end) {
            end = endOfMessage(line, text, start);
            matched |= takeMessage(line, text.substring(start, end), rows);
        }
        if (wantsProgress
                && !matched
                && hasProgressWord(text)
                && mayBeProgress(line, from, to)
                && progress.reset(text).find()) {
            String number = progress.group(1) == null ? progress.group(2) : progress.group(1);
            steps = Math.min(STEPS_OF_A_JOB, steps + 1);
            job.events.noteProgress(number == null ? -1 : Long.parseLong(number), timeOf(line, text));
        }
    }

    private boolean mayBeProgress(JobLines.Line line, int from, int to) {
        return !progressIndex.candidates(line.bytes(), from, to).isEmpty();
    }

    private static boolean hasProgressWord(String text) {
        for (String word : PROGRESS_WORDS) {
            if (text.contains(word)) {
                return true;
            }
        }
        return false;
    }

    /** Reads a message's prefixes. Processes that share a pipe can write into the middle of each other's lines. */
    private int endOfMessage(JobLines.Line line, String text, int start) {
        prefixes.parse(
                text.substring(start),
                word -> (line.namesHost() && word.equals(line.host())) || job.placement.isHost(word));
        for (int at = text.indexOf("[rank", start + prefixes.end + 1); at > 0; at = text.indexOf("[rank", at + 1)) {
            int close = text.indexOf("]:", at);
            if (close > at && close - at <= "[rank000000".length()) {
                prefixes.parse(
                        text.substring(start, at), word -> word.equals(line.host()) || job.placement.isHost(word));
                return at;
            }
        }
        return text.length();
    }

    /** Tells whether it was more than a line of the job's own output. */
    private boolean takeMessage(JobLines.Line line, String text, BitSet rows) {
        Origin origin = originOf(line);
        String message = text.substring(prefixes.end);
        Origin reported = job.exits.subjectOf(origin.channel());
        if (reported != null && origin.rank() < 0 && message.startsWith("  ")) {
            message = message.substring(2);
            origin = reported;
        } else if (reported != null && message.startsWith("====")) {
            job.exits.endReport(origin.channel());
        }
        Object writer = List.of(origin.channel(), origin.writer());
        Tracebacks.Part part = tracebacks.take(writer, message);
        Wordings.Hit hit = wordings.match(part.text(), rows);
        if (part.kind() == Tracebacks.Kind.EXCEPTION
                && (hit == null || hit.row().role() == Role.HARMLESS)) {
            hit = new Wordings.Hit(anyException, Map.of("error", EventLog.cut(part.text())), 0);
        }
        if (hit == null
                || (part.kind() == Tracebacks.Kind.FRAME
                        && hit.row().role() != Role.SUMMARY
                        && hit.row().role() != Role.PLACE
                        && !message.stripLeading().startsWith("what():"))) {
            return part.kind() != Tracebacks.Kind.OUTSIDE;
        }
        Wording row = hit.row();
        if (row.role() != Role.OOM_KILL && isOfNodeSoftware()) {
            return true;
        }
        boolean showsJob = !row.is(Trait.COMMON) && !isSchedulersInSyslog(row, line);
        if (showsJob || prefixes.ofTorch || prefixes.localRank >= 0) {
            seenJob = true;
            textIsJobs = true;
        }
        switch (row.role()) {
            case HARMLESS -> {}
            case TRACEBACK, IGNORED_TRACEBACK -> {
                tracebacks.begin(writer, hit.start(), row.role() == Role.IGNORED_TRACEBACK);
                watched = WATCHED_LINES;
                job.placement.note(origin);
            }
            case OOM_KILL -> kernel.takeKill(line.host(), hit.number("pid"), line.time(), text);
            default -> {
                // The daemons in a syslog have exceptions of their own.
                if (textIsJobs || line.time().isEmpty()) {
                    boolean isOwnReport = row.role() == Role.SUMMARY;
                    job.take(hit, isOwnReport ? originOf(line) : origin, prefixes, text, timeOf(line, text));
                    watched = WATCHED_LINES;
                }
            }
        }
        return true;
    }

    /** Slurm's daemons log the end of every job that ran on a node. */
    private static boolean isSchedulersInSyslog(Wording row, JobLines.Line line) {
        return (row.is(Trait.LATE) || row.role() == Role.STOP)
                && line.namesHost()
                && line.time().isPresent();
    }

    private boolean isOfNodeSoftware() {
        String pod = prefixes.podName;
        return textIsNodes || (pod != null && NODE_SOFTWARE.matcher(pod).find());
    }

    private Origin originOf(JobLines.Line line) {
        Placement placement = job.placement;
        Prefixes said = prefixes;
        String host = said.ncclHost == null ? null : placement.host(said.ncclHost, said.pid);
        String named = SavedHost.nameOf(line.host()).orElse(null);
        Channel channel;
        if (said.address != null) {
            channel = placement.channel(said.address, -1, true, said.address);
        } else if (said.taskNumber >= 0) {
            channel = placement.task(said.taskNumber);
        } else if (said.podName != null) {
            channel = placement.channel(said.podName, -1, true, said.podName);
            if (line.namesHost() && named != null) {
                placement.notePod(said.podName, named);
            }
        } else if (said.labelHost != null || (line.namesHost() && named != null)) {
            String label = requireNonNull(said.labelHost == null ? named : said.labelHost);
            channel = placement.channel(label, -1, true, label);
        } else {
            channel = placement.channel(List.of(job.events.text(), line.host()), -1, false, named);
        }
        return new Origin(channel, host, said.pid, said.rank < 0 ? rankOfFile : said.rank, said.localRank, said.device);
    }

    /** A runtime's time has a zone and a year, so it comes before the job's own. */
    private @Nullable Stamp timeOf(JobLines.Line line, String text) {
        return line.time().map(Stamp::of).orElseGet(() -> Stamp.in(text, zone));
    }
}

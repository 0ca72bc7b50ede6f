package dev.gpuvitals.health.logcheck.internal;

import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.log.internal.LogEvent;
import dev.gpuvitals.health.log.internal.LogMemory;
import dev.gpuvitals.health.log.internal.LogStatus;
import dev.gpuvitals.health.log.internal.Logs;
import dev.gpuvitals.health.rule.internal.Log;
import dev.gpuvitals.health.rule.internal.LogRule;
import dev.gpuvitals.health.rule.internal.RuleFile;
import dev.gpuvitals.health.rule.internal.RuleIds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands what the logs yield to the checks whose rules asked for it, and the source's Xids to the driver's records. */
public final class LogEvidence implements AutoCloseable {
    private final Logs logs;
    private final DriverRecords driver;
    private final SourceXids sourceXids;
    private final FaultLedger.Releases released;
    private final BiConsumer<LogEvent.Match, Boolean> taken;
    private final Map<String, LogCheck> byRule = new HashMap<>();
    private final Map<Log, LogStatus> statuses = new HashMap<>();

    private List<LogCheck> checks = List.of();
    /** Saved for checks that this run has not had. The logs keep their rules' places, so their lines are not read again. */
    private final List<LogMemory.Tally> unclaimed;

    private @Nullable LogMemory beforeStart;
    private Predicate<LogEvent.Match> expected = match -> false;
    private boolean started;
    private boolean sawLiveLine;
    private long lostRecords;

    /**
     * Reads nothing until {@link #start}.
     *
     * @param taken hears each match, and whether it was more than a repeat
     */
    public LogEvidence(
            Logs logs,
            LogMemory saved,
            DriverRecords driver,
            SourceXids sourceXids,
            FaultLedger.Releases released,
            BiConsumer<LogEvent.Match, Boolean> taken) {
        this.logs = logs;
        this.beforeStart = saved;
        this.unclaimed = new ArrayList<>(saved.tallies());
        this.driver = driver;
        this.sourceXids = sourceXids;
        this.released = released;
        this.taken = taken;
    }

    /** A check for a site's file, which goes on from what its rules have matched so far. */
    public LogCheck checkFor(RuleFile file) {
        return new RuleCheck(file, memory().tallies(), released);
    }

    /** Replaces the checks. */
    public void use(List<LogCheck> next) {
        checks = List.copyOf(next);
        byRule.clear();
        checks.forEach(check -> check.rules().forEach(rule -> byRule.put(rule.id(), check)));
        Set<String> names = checks.stream().map(check -> check.spec().name()).collect(Collectors.toSet());
        unclaimed.removeIf(tally -> names.contains(RuleIds.checkOf(tally.rule())));
        if (started) {
            start();
        }
    }

    /** Lets such matches raise nothing, now or after a restart. */
    public void passOver(Predicate<LogEvent.Match> which) {
        expected = which;
    }

    public void start() {
        List<LogRule> rules =
                checks.stream().flatMap(check -> check.rules().stream()).toList();
        logs.follow(rules);
        started = true;
        beforeStart = null;
        statuses.clear();
        rules.forEach(rule -> statuses.computeIfAbsent(rule.log(), logs::status));
    }

    /**
     * Takes what has arrived.
     *
     * @param patient whether the source's Xids may still wait for the log's backlog, which can hold their twins
     */
    public News read(Moment now, boolean patient) {
        News news = News.NONE;
        for (Map.Entry<Log, LogStatus> log : statuses.entrySet()) {
            LogStatus status = logs.status(log.getKey());
            news = status.equals(log.setValue(status)) ? news : News.STATUS;
        }
        LogStatus kernel = status(Log.KERNEL);
        boolean catchingUp = kernel.state() == LogStatus.State.CATCHING_UP;
        if (kernel.lost() != lostRecords || (!catchingUp && kernel.state() != LogStatus.State.FOLLOWING)) {
            lostRecords = kernel.lost();
            driver.logHasGap(now);
        }
        for (LogEvent event : logs.drain(now)) {
            news = news.or(event instanceof LogEvent.Match match ? take(match, now) : reboot());
        }
        if (!catchingUp || !patient || sawLiveLine) {
            for (SourceXids.Reported xid : sourceXids.take(now)) {
                news = news.or(driver.take(xid, now) ? News.FAULT : News.REPEAT);
            }
        }
        return news;
    }

    public List<LogCheck> checks() {
        return checks;
    }

    /** As of the last {@link #read}. */
    public LogStatus status(Log log) {
        LogStatus known = statuses.get(log);
        return known == null ? new LogStatus(LogStatus.State.ABSENT, log.describe() + " is not read", 0) : known;
    }

    public boolean isCatchingUp() {
        for (LogStatus log : statuses.values()) {
            if (log.state() == LogStatus.State.CATCHING_UP) {
                return true;
            }
        }
        return false;
    }

    public boolean isCatchingUp(LogCheck check) {
        return check.rules().stream().anyMatch(rule -> status(rule.log()).state() == LogStatus.State.CATCHING_UP);
    }

    /** Whether some check remembers a line, so that time alone can change its answer. */
    public boolean hasMemory() {
        for (LogCheck check : checks) {
            if (!check.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Whether the kernel has logged a match since the start, which must not wait for anything. */
    public boolean sawLiveLine() {
        return sawLiveLine;
    }

    /** Any one thread may ask. */
    public boolean hasMoved() {
        return logs.hasMoved();
    }

    public LogMemory memory() {
        return beforeStart != null
                ? beforeStart
                : new LogMemory(
                        Stream.concat(checks.stream().flatMap(check -> check.tallies().stream()), unclaimed.stream())
                                .toList(),
                        logs.positions());
    }

    @Override
    public void close() {
        logs.close();
    }

    private News take(LogEvent.Match match, Moment now) {
        LogCheck check = byRule.get(match.rule().id());
        if (check == null) {
            return News.NONE; // A reload removed the rule after its match was queued.
        }
        if (expected.test(match)) {
            if (match.rule().event() != null && match.record() != null) {
                driver.passOver(match.record());
            }
            return News.NONE;
        }
        sawLiveLine |= match.live() && match.rule().event() != null;
        boolean first = check.take(match, now);
        taken.accept(match, first);
        return first ? News.FAULT : News.REPEAT;
    }

    private News reboot() {
        checks.forEach(LogCheck::rebooted);
        return News.FAULT;
    }

    /** What a read brought, least urgent first. */
    public enum News {
        NONE,
        /** Only a count has changed. */
        REPEAT,
        /** A log can be read, or no longer can. */
        STATUS,
        /** A fault began or ended. */
        FAULT;

        News or(News other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }
}

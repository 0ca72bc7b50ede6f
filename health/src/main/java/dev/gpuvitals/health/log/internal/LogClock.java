package dev.gpuvitals.health.log.internal;

import dev.gpuvitals.health.kernel.Moment;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Dates the lines of a saved log. A line with only an uptime is dated that long after the epoch, and one with no time
 * takes the one before. One thread feeds it one log.
 */
final class LogClock {
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
    private static final String CLOCK = "(\\d\\d):(\\d\\d):(\\d\\d)";
    private static final Pattern ISO =
            Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)[T ]" + CLOCK + "(?:[.,]\\d+)? ?(Z|UTC|[+-]\\d\\d:?\\d\\d)?");
    private static final Pattern SYSLOG =
            Pattern.compile("([A-Z][a-z]{2}) +(\\d\\d?) " + CLOCK + "(?:\\.\\d+)?(?: (\\d{4})\\b)?");
    private static final Pattern UNIX = Pattern.compile("(\\d{10})\\.\\d{6}");
    private static final Pattern UPTIME = Pattern.compile("\\[ *(\\d{1,9})\\.(\\d{6})\\b");
    private static final Pattern KMSG = Pattern.compile("\\d,\\d{1,18},(\\d{1,18})(?:,[^;]*)?;$");

    private final ZonedDateTime today;
    private Moment latest = new Moment(Instant.EPOCH, 0);
    private @Nullable Instant latestDate;

    /** The latest prefix up to its seconds, which a storm repeats many times. */
    private @Nullable String latestSecond;

    /** Lines with no zone or no year take them from today. */
    LogClock(ZonedDateTime today) {
        this.today = today;
    }

    /** Whether a moment came from a date, and not from an uptime. */
    static boolean isDated(Moment moment) {
        return moment.wall().isAfter(SavedLog.UNDATED_BEFORE);
    }

    /** Takes a date that a line gave in a form of its own. */
    Moment at(Instant date) {
        latestSecond = null;
        return dated(date);
    }

    private Moment dated(Instant date) {
        latestDate = date;
        latest = new Moment(date, TimeUnit.SECONDS.toMicros(date.getEpochSecond()));
        return latest;
    }

    Moment read(String prefix) {
        if (latestSecond != null && prefix.startsWith(latestSecond)) {
            return latest;
        }
        latestSecond = null;
        long plain = BootTimes.micros(prefix);
        if (plain >= 0) {
            return sinceBoot(plain);
        }
        Instant date = date(prefix);
        if (date != null) {
            return dated(date);
        }
        Matcher uptime = UPTIME.matcher(prefix);
        long micros = -1;
        if (uptime.find()) {
            micros = Long.parseLong(uptime.group(1) + uptime.group(2));
        } else if (uptime.usePattern(KMSG).find(0)) {
            micros = Long.parseLong(uptime.group(1));
        }
        return micros < 0 ? latest : sinceBoot(micros);
    }

    private Moment sinceBoot(long micros) {
        latest = new Moment(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), micros);
        return latest;
    }

    private @Nullable Instant date(String prefix) {
        try {
            Matcher found = ISO.matcher(prefix);
            if (mayHoldIsoDate(prefix) && found.find()) {
                latestSecond = prefix.substring(0, found.end(6));
                ZoneId zone = found.group(7) == null ? today.getZone() : ZoneId.of(found.group(7));
                return at(number(found, 1), number(found, 2), found, 3, zone);
            }
            if (found.usePattern(SYSLOG).find(0) && MONTHS.contains(found.group(1))) {
                // A year that follows the time belongs to it.
                latestSecond = prefix.substring(0, found.end(found.group(6) == null ? 5 : 6));
                int month = MONTHS.indexOf(found.group(1)) / 3 + 1;
                int year = found.group(6) == null ? likelyYear(month, number(found, 2)) : number(found, 6);
                return at(year, month, found, 2, today.getZone());
            }
            return found.usePattern(UNIX).reset().lookingAt()
                    ? Instant.ofEpochSecond(Long.parseLong(found.group(1)))
                    : null;
        } catch (DateTimeException noSuchDate) {
            return null;
        }
    }

    private static boolean mayHoldIsoDate(String prefix) {
        int dash = prefix.indexOf('-');
        while (dash >= 0 && !prefix.startsWith("-", dash + "-01".length())) {
            dash = prefix.indexOf('-', dash + 1);
        }
        return dash >= 0;
    }

    /** The year that puts the day nearest to the line before; for the first line, the latest that is not ahead. */
    private int likelyYear(int month, int day) {
        if (latestDate == null) {
            ZonedDateTime tomorrow = today.plusDays(1);
            boolean ahead = month * 32 + day > tomorrow.getMonthValue() * 32 + tomorrow.getDayOfMonth();
            return tomorrow.getYear() - (ahead ? 1 : 0);
        }
        ZonedDateTime before = latestDate.atZone(today.getZone());
        return before.getYear() + (before.getMonthValue() - month) / 7;
    }

    /** The day, hour, minute and second are the groups from the given one on. */
    private static Instant at(int year, int month, Matcher found, int group, ZoneId zone) {
        return LocalDateTime.of(
                        year,
                        month,
                        number(found, group),
                        number(found, group + 1),
                        number(found, group + 2),
                        number(found, group + 3))
                .atZone(zone)
                .toInstant();
    }

    private static int number(Matcher found, int group) {
        return Integer.parseInt(found.group(group));
    }
}

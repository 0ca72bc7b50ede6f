package dev.gpuvitals.health.kernel;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line of a saved log, split where the driver's message begins.
 *
 * @param prefix what the logging program put before the message: times, a host, a tag
 * @param fromKernel false if the prefix shows that a program wrote or quoted it
 * @param host empty if the form names none
 */
record LogLine(String prefix, String message, boolean fromKernel, String host) {
    static final String BOOT = "Linux version ";

    /** No logging program writes a longer prefix. */
    private static final int MAX_PREFIX = 400;

    private static final JsonFactory JSON = new JsonFactory();
    private static final List<String> STARTS = List.of("NVRM: ", "nvidia-nvswitch", "SXid (", BOOT);
    private static final Pattern GREP = Pattern.compile("^(?:[^\\s:;]++:){1,2}");
    private static final Pattern COLOUR = Pattern.compile("\u001b\\[[0-9;:]*[mK]");

    /** A time in any form, or a caller id; not the pid in {@code sshd[12]}. */
    private static final Pattern STAMP = Pattern.compile(
            "(?<![\\w)])\\[[^\\]\\d]*+\\d[^\\]]*+\\]|\\d\\d:\\d\\d:\\d\\d\\S*+|(?<!\\d)\\d{9,10}\\.\\d{6}");

    /** The facility as {@code dmesg -r}, {@code dmesg -x} and talosctl print it. */
    private static final Pattern USER_FACILITY = Pattern.compile(
            "<(?:[89]|\\d{2,3})>|\\b(?:user|daemon|auth|authpriv|syslog|mail|cron|local\\d) *: *[a-z]+ *:");

    /** After the time comes nothing, or up to three words, such as a zone and a host, and the kernel's tag. */
    private static final Pattern AFTER_STAMP = Pattern.compile(
            "[\\s:]*+(?:(?:(\\S++)(?<!:)\\s++){0,3}kernel(?:\\[\\d*\\])?:?(?:\\s++-){0,3})?[\\s:]*+(?:message repeated \\d+ times: \\[\\s*)?");

    /** With no time: a quote mark, a facility, grep's file and line, the kernel's tag, or a field of an export. */
    private static final Pattern UNSTAMPED = Pattern.compile(
            "[\\s>\"]*+(?:[^\\s:./]*+[./][^\\s:]*+:)?(?:\\d++[:-])?(?:<[0-7]>|kern *: *[a-z]+ *:)?\\s*+(?:(\\S++ )?kernel:)?\\s*+"
                    + "|\\s*+(?:MESSAGE=|\"(?:msg|MESSAGE)\" ?: \")");

    /**
     * Empty if the line holds no message of the driver's, and no sign of a boot.
     *
     * @param previous the line before, whose reading serves again if only the times differ, as in a storm
     */
    static Optional<LogLine> parse(String text, @Nullable LogLine previous) {
        String line = text.indexOf('\u001b') < 0 ? text : COLOUR.matcher(text).replaceAll("");
        if (line.startsWith("{")) {
            return fromJournalJson(line);
        }
        if (line.startsWith("-- Boot ") || line.startsWith("-- Reboot --")) {
            return Optional.of(new LogLine("--", BOOT, true, ""));
        }
        int start = Integer.MAX_VALUE;
        for (String marker : STARTS) {
            int at = line.indexOf(marker);
            start = at < 0 ? start : Math.min(start, at);
        }
        if (start > MAX_PREFIX) {
            return Optional.empty();
        }
        String prefix = line.substring(0, start);
        String message = line.substring(start);
        return Optional.of(
                previous != null && previous.differsOnlyInTime(prefix)
                        ? new LogLine(prefix, message, previous.fromKernel, previous.host)
                        : of(prefix, message));
    }

    /** Digits matter only in a host's name and in a priority, which comes before {@code >} or {@code ;}. */
    private boolean differsOnlyInTime(String other) {
        if (other.length() != prefix.length() || !prefix.endsWith(" ") || !other.contains(host)) {
            return false;
        }
        for (int i = 0; i < other.length(); i++) {
            char mine = prefix.charAt(i);
            char theirs = other.charAt(i);
            if (mine == '>'
                    || mine == ';'
                    || (mine != theirs && !(Character.isDigit(mine) && Character.isDigit(theirs)))) {
                return false;
            }
        }
        return true;
    }

    private static LogLine of(String prefix, String message) {
        Optional<KmsgRecord> raw =
                prefix.contains(";") ? KmsgRecord.parse(GREP.matcher(prefix).replaceFirst("")) : Optional.empty();
        if (raw.isPresent()) {
            return new LogLine(
                    prefix, message, raw.get().fromKernel() && raw.get().text().isEmpty(), "");
        }
        Matcher stamp = STAMP.matcher(prefix);
        if (!stamp.find()) {
            return new LogLine(prefix, message, UNSTAMPED.matcher(prefix).matches(), "");
        }
        boolean user = USER_FACILITY.matcher(prefix).region(0, stamp.start()).find();
        String rest = prefix.substring(stamp.end());
        Matcher tag = AFTER_STAMP.matcher(stamp.reset(rest).replaceAll(""));
        boolean kernel = !user && tag.matches();
        return new LogLine(prefix, message, kernel, kernel ? requireNonNullElse(tag.group(1), "") : "");
    }

    /** A line of {@code journalctl -o json}. */
    private static Optional<LogLine> fromJournalJson(String line) {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser json = JSON.createParser(line)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                fields.put(name, requireNonNullElse(json.nextTextValue(), ""));
                json.skipChildren();
            }
        } catch (IOException notJson) {
            return Optional.empty();
        }
        String message = fields.getOrDefault("MESSAGE", "");
        boolean kernel = fields.getOrDefault("_TRANSPORT", "kernel").equals("kernel")
                && fields.getOrDefault("SYSLOG_FACILITY", "0").equals("0");
        String seconds = fields.getOrDefault("__REALTIME_TIMESTAMP", "").replaceFirst("\\d{6}$", ".$0");
        return Optional.of(new LogLine(seconds, message, kernel, fields.getOrDefault("_HOSTNAME", "")));
    }
}

package dev.gpuvitals.health.rule.internal;

import com.google.re2j.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a rule looks for. It has RE2's syntax, and so takes time in proportion to the text.
 *
 * @param regex a match anywhere counts, unless it is anchored. {@code ^} and {@code $} hold at each message's ends
 * @param lines how many of the latest messages it sees, joined by newlines; a match must reach into the last
 * @param unless a match does not count if this is found in the matched messages. RE2 has no look-ahead to say so
 * @param after the message before a match, among those with its tag, is quoted with it if this is found there
 * @param wrapped how to join the message again where a saved log has split it into lines
 */
public record LogPattern(
        Regex regex,
        int lines,
        @Nullable Regex unless,
        @Nullable Regex after,
        @Nullable Wrapped wrapped) {
    public static final int MAX_LINES = 100;

    public LogPattern(Regex regex, int lines) {
        this(regex, lines, null, null, null);
    }

    /** Throws {@link com.google.re2j.PatternSyntaxException} for a bad pattern. */
    public static LogPattern of(String regex, int lines) {
        return new LogPattern(new Regex(Pattern.compile(regex)), lines);
    }

    /**
     * One record of the kernel's that holds newlines. A syslog daemon writes each of its lines as a message.
     *
     * @param first found in its first line
     * @param next found in each further line
     * @param last found in its last line, if that is known. The record then need not wait for the next message
     */
    public record Wrapped(Regex first, Regex next, @Nullable Regex last) {
        public boolean isLast(String line) {
            return last != null && last.matcher(line).find();
        }
    }
}

package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.host.internal.TomlError;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes outside text fit for a finding: one short line that stops before anything that may be a secret. */
final class Excerpt {
    private static final int MAX_LENGTH = 400;

    /** Runtimes log their whole config at start, and their parsers quote the value that they stumble over. */
    private static final Pattern SENSITIVE = Pattern.compile(
            "passw|secret|token|auth|credential|bearer|api.?key|\\benv\\b|(?<=config)[ =]\"?\\{|://[^/\\s]*@"
                    + "|(?<=decode configuration)|(?<kept>" + TomlError.UP_TO_POSITION + ")",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private Excerpt() {}

    /** For a line of a log. */
    static String of(String text) {
        Matcher sensitive = SENSITIVE.matcher(text).region(0, Math.min(text.length(), 2 * MAX_LENGTH));
        int end = Math.min(
                MAX_LENGTH, sensitive.find() ? Math.max(sensitive.start(), sensitive.end("kept")) : text.length());
        return printable(text.substring(0, end)) + (end < text.length() ? " [...]" : "");
    }

    /** For a sentence of ours that holds names from a config. */
    static String printable(String text) {
        String cut = text.length() > 2 * MAX_LENGTH ? text.substring(0, 2 * MAX_LENGTH) + " [...]" : text;
        return UNPRINTABLE.matcher(cut).replaceAll("?");
    }
}

package dev.gpuvitals.health.log.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.re2j.Pattern;
import dev.gpuvitals.health.rule.internal.Regex;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * The literal text without which a pattern cannot match: one alternative of each clause. Case is ignored, but only
 * within ASCII: the Kelvin sign does not stand for a k, nor the long s for an s.
 */
final class RequiredText {
    /** A rule is compiled for each reader that uses it, and parsing is most of that. An entry goes with its rule. */
    private static final Map<Regex, RequiredText> PARSED = Collections.synchronizedMap(new WeakHashMap<>());

    private final byte[][][] clauses;
    private final boolean spansLines;
    private final String embeddable;

    RequiredText(Pattern pattern) {
        this(pattern.pattern(), new PatternParser(pattern));
    }

    /** For a pattern that is known to be sound. */
    RequiredText(String regex) {
        this(regex, new PatternParser(regex, false));
    }

    private RequiredText(String regex, PatternParser parser) {
        clauses = parser.clauses().stream()
                .map(clause ->
                        clause.stream().map(text -> text.getBytes(US_ASCII)).toArray(byte[][]::new))
                .toArray(byte[][][]::new);
        spansLines = parser.canMatchNewline();
        embeddable = regex + (parser.endsInQuote() ? "\\E" : "");
    }

    static RequiredText of(Regex regex) {
        return PARSED.computeIfAbsent(regex, key -> new RequiredText(key.pattern()));
    }

    /** Maps both cases of a letter to one value. That it also merges some signs only lets more text through. */
    static int fold(int ascii) {
        return ascii | 0x20;
    }

    /** The folded alternatives of the clause that is likely the rarest; empty if the pattern needs no literal. */
    List<byte[]> rarestClause() {
        return clauses.length == 0 ? List.of() : List.of(clauses[0]);
    }

    /** Whether the pattern can match a newline. */
    boolean spansLines() {
        return spansLines;
    }

    /** The pattern, such that more syntax can follow it. */
    String embeddable() {
        return embeddable;
    }

    /** If this is false, the pattern does not match. */
    boolean isIn(byte[] text, int from, int to) {
        return hasClauses(0, text, from, to);
    }

    /** As {@link #isIn}, for a text that is known to hold the rarest clause. */
    boolean restIsIn(byte[] text, int from, int to) {
        return hasClauses(1, text, from, to);
    }

    private boolean hasClauses(int first, byte[] text, int from, int to) {
        for (int i = first; i < clauses.length; i++) {
            if (!hasAny(clauses[i], text, from, to)) {
                return false;
            }
        }
        return true;
    }

    private static boolean hasAny(byte[][] literals, byte[] text, int from, int to) {
        for (byte[] literal : literals) {
            // Spaces are everywhere, so the search is for the first sign that is none.
            int key = literal[0] == ' ' && literal.length > 1 ? 1 : 0;
            int end = to - literal.length + key + 1;
            for (int at = from + key; (at = LineBytes.next(text, at, end, literal[key], fold(0))) < end; at++) {
                if (isAt(literal, text, at - key)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The text must be long enough. */
    static boolean isAt(byte[] literal, byte[] text, int at) {
        for (int i = 0; i < literal.length; i++) {
            if (fold(text[at + i]) != literal[i]) {
                return false;
            }
        }
        return true;
    }
}

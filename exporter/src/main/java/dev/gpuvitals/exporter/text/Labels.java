package dev.gpuvitals.exporter.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable, ordered set of labels, encoded once. Names must be valid; values may be any text. */
public final class Labels {
    public static final Labels NONE = new Labels(Map.of());

    private final Map<String, String> pairs;

    /** Each pair with a comma after it. */
    private final byte[] encoded;

    public Labels(Map<String, String> pairs) {
        Map<String, String> printable = new LinkedHashMap<>(pairs);
        printable.replaceAll((name, value) -> printable(value));
        this.pairs = Collections.unmodifiableMap(printable);
        StringBuilder text = new StringBuilder();
        printable.forEach((name, value) -> text.append(name)
                .append("=\"")
                .append(Family.escape(value).replace("\"", "\\\""))
                .append("\","));
        this.encoded = text.toString().getBytes(UTF_8);
    }

    /** Replaces each character that a terminal would act on. The text format has an escape only for the line feed. */
    public static String printable(String text) {
        char[] chars = text.toCharArray();
        boolean replaced = false;
        for (int i = 0; i < chars.length; i++) {
            if (isUnprintable(chars[i])) {
                chars[i] = '\uFFFD';
                replaced = true;
            }
        }
        return replaced ? new String(chars) : text;
    }

    /** Control characters, and the overrides and isolates that reorder text. */
    private static boolean isUnprintable(char c) {
        return (Character.isISOControl(c) && c != '\n' && c != '\t')
                || (c >= 0x202A && c <= 0x202E)
                || (c >= 0x2066 && c <= 0x2069);
    }

    public static Labels of(String name, String value) {
        return new Labels(Map.of(name, value));
    }

    public Labels and(String name, String value) {
        return and(Map.of(name, value));
    }

    public Labels and(Map<String, String> others) {
        Map<String, String> more = new LinkedHashMap<>(pairs);
        more.putAll(others);
        return new Labels(more);
    }

    public Map<String, String> pairs() {
        return pairs;
    }

    byte[] encoded() {
        return encoded;
    }

    /** Equal when they are written the same, as two texts are that differ only in broken surrogates. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Labels labels && Arrays.equals(encoded, labels.encoded);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(encoded);
    }
}

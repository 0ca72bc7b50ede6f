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
        this.pairs = Collections.unmodifiableMap(new LinkedHashMap<>(pairs));
        StringBuilder text = new StringBuilder();
        pairs.forEach((name, value) -> text.append(name)
                .append("=\"")
                .append(Family.escape(value).replace("\"", "\\\""))
                .append("\","));
        this.encoded = text.toString().getBytes(UTF_8);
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

package dev.gpuvitals.health.log.internal;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs patterns, and remembers their answers. RE2/J takes several microseconds for a match, and a storm repeats the
 * start of a message while its end varies. An answer that took only the first characters of a text holds for every text
 * that starts with them. One thread owns it.
 */
final class MatchCache {
    private static final int MAX_ANSWERS = 512;
    private static final int MAX_READ = 128;

    private final Map<Key, Answer> answers = new HashMap<>();

    /** For each pattern, the most characters that a remembered answer took. */
    private final int[] keyLengths;

    MatchCache(int patterns) {
        keyLengths = new int[patterns];
    }

    /** Null if it does not match. The index stands for the pattern. */
    @Nullable
    Found find(int index, Pattern pattern, String text) {
        int known = keyLengths[index];
        if (known > 0 && known < text.length()) {
            Answer answer = answers.get(new Key(index, text.substring(0, known)));
            if (answer != null) {
                return answer.found();
            }
        }
        // Any other pattern is likely to read the whole text, and RE2/J searches a String faster.
        if (!pattern.pattern().startsWith("^")) {
            return run(pattern, text);
        }
        WatchedText watched = new WatchedText(text);
        Found found = run(pattern, watched);
        int length = Math.max(known, watched.read);
        if (length > 0 && length <= MAX_READ && length < text.length()) {
            if (answers.size() == MAX_ANSWERS) {
                answers.clear();
            }
            keyLengths[index] = length;
            answers.put(new Key(index, text.substring(0, length)), new Answer(found));
        }
        return found;
    }

    private static @Nullable Found run(Pattern pattern, CharSequence text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.find()) {
            return null;
        }
        Map<String, String> groups = new HashMap<>();
        pattern.namedGroups().forEach((name, number) -> {
            String value = matcher.group(number);
            if (value != null) {
                groups.put(name, value);
            }
        });
        return new Found(matcher.start(), Map.copyOf(groups));
    }

    /** Where a match starts, and the named groups that took part. */
    record Found(int start, Map<String, String> groups) {}

    private record Key(int pattern, String start) {
        // The methods that a record is given are several times slower.
        @Override
        public int hashCode() {
            return 31 * pattern + start.hashCode();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && pattern == key.pattern && start.equals(key.start);
        }
    }

    private record Answer(@Nullable Found found) {}

    /** Notes how far it is read. */
    private static final class WatchedText implements CharSequence {
        private final String text;
        int read;

        WatchedText(String text) {
            this.text = text;
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public char charAt(int index) {
            read = Math.max(read, index + 1);
            return text.charAt(index);
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            read = Math.max(read, end);
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            read = text.length();
            return text;
        }
    }
}

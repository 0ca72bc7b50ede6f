package dev.gpuvitals.health.rule.internal;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A pattern in RE2's syntax, which may be compiled only when a text is first matched. The prefilter keeps nearly every
 * line from nearly every built-in rule, and their programs would take a megabyte. Any thread may call it.
 */
public final class Regex {
    private final String pattern;
    private volatile @Nullable Pattern compiled;

    /** For a pattern that is known to be sound. */
    public Regex(String pattern) {
        this.pattern = pattern;
    }

    /** It must have been compiled with no flags. */
    public Regex(Pattern compiled) {
        this(compiled.pattern());
        this.compiled = compiled;
    }

    public String pattern() {
        return pattern;
    }

    public Pattern compiled() {
        Pattern known = compiled;
        if (known == null) {
            known = Pattern.compile(pattern);
            compiled = known;
        }
        return known;
    }

    public Matcher matcher(CharSequence text) {
        return compiled().matcher(text);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Regex regex && pattern.equals(regex.pattern);
    }

    @Override
    public int hashCode() {
        return pattern.hashCode();
    }

    @Override
    public String toString() {
        return pattern;
    }
}

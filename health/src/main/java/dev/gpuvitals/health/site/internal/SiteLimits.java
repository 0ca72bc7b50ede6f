package dev.gpuvitals.health.site.internal;

import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.rule.internal.LogPattern;
import dev.gpuvitals.health.rule.internal.LogRule;
import java.util.Objects;
import java.util.stream.Stream;

/** How much all of a site's files together may hold, so that they fit the agent's heap and its Node. */
final class SiteLimits {
    static final int MAX_FILES = 500;
    static final int MAX_CONDITIONS = 100;
    static final int MAX_LOG_RULES = 2000;
    static final int MAX_SCRIPTS = 100;

    /** In instructions of RE2/J, of which a pattern has about one for each character. */
    static final int MAX_PATTERN_SIZE = 200_000;

    private SiteLimits() {}

    record Usage(int conditions, int logRules, int scripts, int patternSize) {
        static final Usage NONE = new Usage(0, 0, 0, 0);

        Usage plus(Usage more) {
            return new Usage(
                    conditions + more.conditions,
                    logRules + more.logRules,
                    scripts + more.scripts,
                    patternSize + more.patternSize);
        }
    }

    static int patternSize(LogRule rule) {
        LogPattern pattern = rule.pattern();
        LogPattern.Wrapped wrapped = pattern.wrapped();
        LogPattern recovery = rule.recovery();
        return Stream.of(
                        pattern.regex(),
                        pattern.unless(),
                        pattern.after(),
                        wrapped == null ? null : wrapped.first(),
                        wrapped == null ? null : wrapped.next(),
                        wrapped == null ? null : wrapped.last(),
                        recovery == null ? null : recovery.regex())
                .filter(Objects::nonNull)
                .mapToInt(regex -> regex.compiled().programSize())
                .sum();
    }

    static void check(Usage usage, String where) {
        check(usage.conditions(), MAX_CONDITIONS, "conditions", where);
        check(usage.logRules(), MAX_LOG_RULES, "log rules", where);
        check(usage.scripts(), MAX_SCRIPTS, "scripts", where);
        check(usage.patternSize(), MAX_PATTERN_SIZE, "characters of patterns, with their repeats written out", where);
    }

    static void check(int count, int limit, String things, String where) {
        if (count > limit) {
            throw new InputException(where + ": more than the limit of " + limit + " " + things);
        }
    }
}

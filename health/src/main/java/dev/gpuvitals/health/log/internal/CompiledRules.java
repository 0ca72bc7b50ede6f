package dev.gpuvitals.health.log.internal;

import dev.gpuvitals.health.rule.internal.Log;
import dev.gpuvitals.health.rule.internal.LogPattern;
import dev.gpuvitals.health.rule.internal.LogRule;
import dev.gpuvitals.health.rule.internal.Regex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The rules of one log, ready for matching. It is immutable, so any number of {@link LogMatcher}s can share it. */
final class CompiledRules {
    /** Each pattern of several lines, extended to the end of the last. An entry goes with its rule. */
    private static final Map<Regex, Regex> TO_LAST_LINE = Collections.synchronizedMap(new WeakHashMap<>());

    /** In the rules' order. A rule's pattern comes before its recovery, and each before its {@code after}. */
    final List<Search> searches;

    final Prefilter prefilter;
    final int ruleCount;
    final boolean kernel;

    /** How many messages the longest pattern sees. */
    final int lines;

    /** Whether a message that holds no rule's literal can matter. */
    final boolean needsEveryMessage;

    CompiledRules(List<LogRule> rules) {
        this(rules, rules.stream().anyMatch(rule -> rule.log().kind() == Log.Kind.KERNEL));
    }

    CompiledRules(List<LogRule> rules, boolean kernel) {
        this.kernel = kernel;
        List<Search> all = new ArrayList<>();
        for (int i = 0; i < rules.size(); i++) {
            LogRule rule = rules.get(i);
            add(all, rule, i, Role.FAULT, rule.pattern());
            if (rule.recovery() != null) {
                add(all, rule, i, Role.RECOVERY, rule.recovery());
            }
        }
        searches = List.copyOf(all);
        prefilter = new Prefilter(required());
        ruleCount = rules.size();
        lines = all.stream().mapToInt(Search::lines).max().orElse(1);
        needsEveryMessage = lines > 1 || all.stream().anyMatch(search -> search.role() == Role.CONTEXT);
    }

    /** For each search. */
    List<RequiredText> required() {
        return searches.stream().map(Search::required).toList();
    }

    private static void add(List<Search> all, LogRule rule, int index, Role role, LogPattern pattern) {
        Regex regex = pattern.regex();
        RequiredText required = RequiredText.of(regex);
        // node-problem-detector gives every pattern ten lines, although few can match a newline.
        int lines = required.spansLines() ? Math.min(pattern.lines(), LogPattern.MAX_LINES) : 1;
        if (lines > 1) {
            regex = TO_LAST_LINE.computeIfAbsent(
                    regex, key -> new Regex("(?m:" + required.embeddable() + ")[^\\n]*\\z"));
        }
        Regex unless = pattern.unless();
        Exclusion exclusion = unless == null ? null : new Exclusion(unless, RequiredText.of(unless));
        all.add(new Search(rule, index, role, regex, required, lines, exclusion));
        Regex after = pattern.after();
        if (after != null) {
            all.add(new Search(rule, index, Role.CONTEXT, after, RequiredText.of(after), 1, null));
        }
    }

    /** Why a pattern is looked for. A context belongs to the search before it. */
    enum Role {
        FAULT,
        RECOVERY,
        CONTEXT
    }

    /** One pattern of a rule. With several lines, its regex runs on to the end of the last. */
    record Search(
            LogRule rule,
            int ruleIndex,
            Role role,
            Regex regex,
            RequiredText required,
            int lines,
            @Nullable Exclusion unless) {}

    /** A pattern that must not be found. */
    record Exclusion(Regex regex, RequiredText required) {}
}

package dev.gpuvitals.health.log.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.log.internal.CompiledRules.Exclusion;
import dev.gpuvitals.health.log.internal.CompiledRules.Role;
import dev.gpuvitals.health.log.internal.CompiledRules.Search;
import dev.gpuvitals.health.rule.internal.LogRule;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rules that each message of one stream matches. One thread gives it every message, in order.
 *
 * <p>A rule counts a message once: what a hit has covered is hidden from that rule afterwards, and a message that
 * matches both a pattern and its recovery is the fault.
 */
public final class LogMatcher {
    /** Of a longer message, only this many bytes are read. */
    static final int MAX_MESSAGE = 16 << 10;

    private static final int MAX_TEXT = 1024;

    private final CompiledRules rules;
    private final MatchCache cache;
    private final RecentMessages recent;
    private final Prefilter.Found noteLiteral = (search, start) -> noteLiteral(search);

    /** The searches whose rarest literal is in a message that they still see. */
    private final BitSet candidates = new BitSet();

    /** For each search, the number of the last message with that literal. */
    private final long[] literalAt;

    /** For each rule, the number of the last message of its last hit. */
    private final long[] hitAt;

    /** By the index of their search, the messages that an {@code after} has matched. */
    private final Map<Integer, String> contexts = new HashMap<>();

    private long number;

    LogMatcher(CompiledRules rules) {
        this(rules, new MatchCache(rules.searches.size()));
    }

    /** The streams that one thread reads for the same rules can share a cache. */
    LogMatcher(CompiledRules rules, MatchCache cache) {
        this.rules = rules;
        this.cache = cache;
        recent = new RecentMessages(rules.lines);
        literalAt = new long[rules.searches.size()];
        hitAt = new long[rules.ruleCount];
    }

    /**
     * Whether a rule's pattern matches a sample, taken as one message for each line. Only the kernel and the journal can
     * also have it as one message.
     */
    public static boolean matches(LogRule rule, String sample) {
        CompiledRules compiled = new CompiledRules(List.of(rule));
        List<Hit> hits = new ArrayList<>();
        if (compiled.kernel || rule.log().isInJournal()) {
            hits.addAll(new LogMatcher(compiled).match(sample));
        }
        LogMatcher byLine = new LogMatcher(compiled);
        sample.lines().forEach(line -> hits.addAll(byLine.match(line)));
        return hits.stream().anyMatch(hit -> !hit.recovery());
    }

    /** The hits that end with this message, in the rules' order. */
    List<Hit> match(String message) {
        byte[] bytes = message.getBytes(UTF_8);
        return match(bytes, 0, bytes.length);
    }

    /** The same for UTF-8. A message that holds no rule's literal is neither decoded nor kept. */
    List<Hit> match(byte[] bytes, int from, int to) {
        return match(bytes, from, to, true);
    }

    /** The same for a message that is known to hold no rule's literal. It can still end a match of several lines. */
    List<Hit> matchWithoutLiteral(byte[] bytes, int from, int to) {
        return rules.needsEveryMessage ? match(bytes, from, to, false) : List.of();
    }

    /** Whether an earlier message may be part of a hit that is still to come. */
    boolean isUnderWay() {
        return !candidates.isEmpty() || !contexts.isEmpty();
    }

    private List<Hit> match(byte[] bytes, int from, int to, boolean scan) {
        int end = Math.min(to, from + (rules.kernel ? KernelText.MAX_LENGTH : MAX_MESSAGE));
        int start = from;
        while (start < end && isSpace(bytes[start])) {
            start++;
        }
        if (rules.kernel && KernelText.mayHaveLines(bytes, start, end)) {
            byte[] joined = KernelText.oneLine(new String(bytes, start, end - start, UTF_8))
                    .getBytes(UTF_8);
            return matchStripped(joined, 0, joined.length, true);
        }
        while (end > start && isSpace(bytes[end - 1])) {
            end--;
        }
        return matchStripped(bytes, start, end, scan);
    }

    private static boolean isSpace(byte each) {
        return each == ' ' || (each >= '\t' && each <= '\r');
    }

    private List<Hit> matchStripped(byte[] bytes, int from, int to, boolean scan) {
        number++;
        if (rules.lines > 1) {
            recent.put(number, bytes, from, to);
        }
        if (scan) {
            rules.prefilter.scan(bytes, from, to, noteLiteral);
        }
        return isUnderWay() ? tryCandidates(bytes, from, to) : List.of();
    }

    private boolean noteLiteral(int search) {
        candidates.set(search);
        literalAt[search] = number;
        return false;
    }

    private List<Hit> tryCandidates(byte[] bytes, int from, int to) {
        String message = null;
        List<Hit> hits = new ArrayList<>(1);
        List<Integer> newContexts = new ArrayList<>(0);
        for (int index = candidates.nextSetBit(0); index >= 0; index = candidates.nextSetBit(index + 1)) {
            Search search = rules.searches.get(index);
            long first = Math.max(number - search.lines(), hitAt[search.ruleIndex()]) + 1;
            if (literalAt[index] <= number - search.lines() + 1 || literalAt[index] < first) {
                candidates.clear(index);
            }
            if (literalAt[index] < first) {
                continue;
            }
            Hit hit = null;
            if (first < number) {
                hit = tryLines(index, search, first);
            } else if (search.required().restIsIn(bytes, from, to)) {
                message = message == null ? new String(bytes, from, to - from, UTF_8) : message;
                MatchCache.Found found = cache.find(index, search.regex().compiled(), message);
                hit = found == null ? null : hit(index, search, found, message);
            }
            if (hit != null && search.role() == Role.CONTEXT) {
                newContexts.add(index);
            } else if (hit != null) {
                hitAt[search.ruleIndex()] = number;
                hits.add(hit);
            }
        }
        if (!contexts.isEmpty() || !newContexts.isEmpty()) {
            replaceContexts(newContexts, new String(bytes, from, to - from, UTF_8));
        }
        return hits;
    }

    /** A context lasts until the next message with its tag. */
    private void replaceContexts(List<Integer> matched, String message) {
        String tag = KernelText.tag(message);
        contexts.values().removeIf(context -> KernelText.tag(context).equals(tag));
        matched.forEach(index -> contexts.put(index, cut(message)));
    }

    private @Nullable Hit tryLines(int index, Search search, long first) {
        byte[] joined = recent.joined(first, number);
        if (!search.required().restIsIn(joined, 0, joined.length)) {
            return null;
        }
        String text = new String(joined, UTF_8);
        MatchCache.Found found = cache.find(index, search.regex().compiled(), text);
        return found == null
                ? null
                : hit(index, search, found, text.substring(text.lastIndexOf('\n', found.start()) + 1));
    }

    /** Null if the rule excludes these messages. */
    private @Nullable Hit hit(int index, Search search, MatchCache.Found found, String messages) {
        Exclusion unless = search.unless();
        if (unless != null) {
            byte[] bytes = messages.getBytes(UTF_8);
            if (unless.required().isIn(bytes, 0, bytes.length)
                    && unless.regex().matcher(messages).find()) {
                return null;
            }
        }
        String text = rules.kernel && search.lines() == 1
                ? cut(messages)
                : cut(messages).replace('\n', ' ');
        String context = contexts.isEmpty() ? null : contexts.get(index + 1);
        if (context != null && KernelText.tag(context).equals(KernelText.tag(text))) {
            text += " (after: " + context + ")";
        }
        return new Hit(search.rule(), search.role() == Role.RECOVERY, found.groups(), text);
    }

    private static String cut(String text) {
        if (text.length() <= MAX_TEXT) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(MAX_TEXT - 1)) ? MAX_TEXT - 1 : MAX_TEXT);
    }

    /**
     * A rule's match.
     *
     * @param recovery whether it was the rule's recovery pattern that matched
     * @param groups the named groups that took part
     * @param text the matched messages on one line, cut to a length that suits evidence
     */
    record Hit(LogRule rule, boolean recovery, Map<String, String> groups, String text) {}
}

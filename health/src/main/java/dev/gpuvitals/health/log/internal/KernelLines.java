package dev.gpuvitals.health.log.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.rule.internal.LogPattern.Wrapped;
import dev.gpuvitals.health.rule.internal.LogRule;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches the kernel's lines in a saved log, after joining the records that a syslog daemon has split. */
final class KernelLines {
    /** Of a split record and of other drivers' lines within it, together. */
    private static final int MAX_LINES = 16;

    private final CompiledRules rules;
    private final LogMatcher matcher;
    private final List<Wrapped> wrapped;
    private final List<RequiredText> ofFirstLines;
    private final Prefilter firstLines;

    /** A line that an anchored rule matches begins a record, however much it looks like a further line. */
    private final LogMatcher recordStarts;

    private final BiConsumer<List<LogMatcher.Hit>, LineOrigin> found;
    private @Nullable SplitRecord open;

    /** The records of other hosts that wait for further lines. */
    private final Map<String, SplitRecord> parked = new LinkedHashMap<>();

    KernelLines(List<LogRule> all, BiConsumer<List<LogMatcher.Hit>, LineOrigin> found) {
        this.found = found;
        rules = new CompiledRules(all, true);
        matcher = new LogMatcher(rules);
        wrapped = all.stream()
                .flatMap(rule -> Stream.of(rule.pattern(), rule.recovery()))
                .filter(Objects::nonNull)
                .flatMap(pattern -> Stream.ofNullable(pattern.wrapped()))
                .toList();
        ofFirstLines =
                wrapped.stream().map(each -> RequiredText.of(each.first())).toList();
        firstLines = new Prefilter(ofFirstLines);
        recordStarts = new LogMatcher(new CompiledRules(
                all.stream()
                        .filter(rule -> rule.pattern().lines() == 1)
                        .filter(rule -> rule.pattern().regex().pattern().startsWith("^"))
                        .toList(),
                true));
    }

    /** What a message holds if it can begin a record or a match. */
    List<RequiredText> required() {
        return Stream.concat(rules.required().stream(), ofFirstLines.stream()).toList();
    }

    /** Tells whether the line was a record of the driver's, or part of a split one. */
    boolean take(Message message, Supplier<LineOrigin> origin) {
        return take(message.bytes, message.from, message.to, message.mayMatch, origin);
    }

    /** The same for a line that no filter has seen. */
    boolean take(byte[] bytes, int from, int to, Supplier<LineOrigin> origin) {
        return take(bytes, from, to, true, origin);
    }

    private boolean take(byte[] bytes, int from, int to, boolean holdsLiteral, Supplier<LineOrigin> origin) {
        if (open != null && continues(open, bytes, from, to)) {
            return true;
        }
        // Joining a record's lines may make a literal whole.
        boolean mayMatch = holdsLiteral || KernelText.mayHaveLines(bytes, from, to);
        if (mayMatch
                && firstLines.passes(bytes, from, to)
                && opens(new String(bytes, from, to - from, UTF_8).strip(), origin)) {
            return true;
        }
        List<LogMatcher.Hit> hits =
                mayMatch ? matcher.match(bytes, from, to) : matcher.matchWithoutLiteral(bytes, from, to);
        if (hits.isEmpty()) {
            return false;
        }
        found.accept(hits, origin.get());
        for (LogMatcher.Hit hit : hits) {
            if (hit.rule().event() != null) {
                return true;
            }
        }
        return false;
    }

    /** Hears whose line comes next, since the lines of several hosts can be mixed. */
    void turnTo(String host) {
        if (open != null && !open.origin.host().equals(host)) {
            parked.put(open.origin.host(), open);
            open = null;
        }
        if (open == null && !parked.isEmpty()) {
            open = parked.remove(host);
        }
    }

    /** Ends the records of every host that wait for further lines. */
    void flushAll() {
        flush();
        for (SplitRecord record : parked.values()) {
            open = record;
            flush();
        }
        parked.clear();
    }

    boolean awaitsLines() {
        return open != null || !parked.isEmpty();
    }

    /** Ends a record that waits for further lines. */
    void flush() {
        SplitRecord record = open;
        open = null;
        if (record != null) {
            List<LogMatcher.Hit> hits = matcher.match(record.text.toString());
            if (!hits.isEmpty()) {
                found.accept(hits, record.origin);
            }
        }
    }

    private boolean opens(String line, Supplier<LineOrigin> origin) {
        for (Wrapped form : wrapped) {
            if (form.first().matcher(line).find() && !isWhole(form, line)) {
                flush();
                open = new SplitRecord(form, line, origin.get());
                return true;
            }
        }
        return false;
    }

    private static boolean isWhole(Wrapped form, String text) {
        return form.last() == null ? KernelText.hasLines(text) : form.isLast(KernelText.oneLine(text));
    }

    /** Another processor may log between the lines of a record, so a line with another tag need not end it. */
    private boolean continues(SplitRecord record, byte[] bytes, int from, int to) {
        String line = new String(bytes, from, to - from, UTF_8).strip();
        boolean further = record.form.next().matcher(line).find()
                && recordStarts.match(line).isEmpty();
        if (further) {
            record.text.append('\n').append(line);
        }
        boolean ended = further
                ? record.form.isLast(line)
                : KernelText.tag(line).equals(record.tag) || rules.prefilter.passes(bytes, from, to);
        if (ended || ++record.lines == MAX_LINES) {
            flush();
        }
        return further;
    }

    private static final class SplitRecord {
        final Wrapped form;
        final String tag;
        final LineOrigin origin;
        final StringBuilder text;
        int lines = 1;

        SplitRecord(Wrapped form, String first, LineOrigin origin) {
            this.form = form;
            this.origin = origin;
            tag = KernelText.tag(first);
            text = new StringBuilder(first);
        }
    }
}

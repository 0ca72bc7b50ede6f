package dev.gpuvitals.health.log.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.log.internal.LogMatcher.Hit;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.monitor.Checks;
import dev.gpuvitals.health.rule.internal.BuiltInRules;
import dev.gpuvitals.health.rule.internal.Log;
import dev.gpuvitals.health.rule.internal.LogPattern;
import dev.gpuvitals.health.rule.internal.LogRule;
import dev.gpuvitals.health.rule.internal.Patterns;
import dev.gpuvitals.health.rule.internal.Regex;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each built-in row's samples and look-alikes beside all the other rows, as they come live and in saved logs. */
class BuiltInRowsTest {
    private static final List<LogRule> ROWS = Stream.of(BuiltInRules.load(), BuiltInRules.errors())
            .flatMap(file -> file.logRules().stream())
            .toList();
    private static final List<LogRule> FOLLOWED = BuiltInRules.load().logRules();
    private static final String SYSLOG = "Jun 30 11:07:05 node-1 ";
    private static final String UPTIME = "[  101.339031] ";

    static Stream<Named<LogRule>> followedRows() {
        return rows().filter(row -> row.getPayload().log().kind() != Log.Kind.COMPONENT);
    }

    static Stream<Named<LogRule>> rows() {
        return ROWS.stream().map(row -> Named.of(row.id(), row));
    }

    @Test
    void aRowGoesWithTheSwitchOfItsCheck() {
        List<String> checks = Checks.names();
        for (LogRule row : FOLLOWED) {
            BuiltInRules.checkOf(row).ifPresent(check -> {
                assertThat(checks).as(row.id()).contains(check);
                assertThat(BuiltInRules.load(name -> !name.equals(check)).logRules())
                        .doesNotContain(row)
                        .contains(FOLLOWED.get(0));
            });
        }
    }

    @ParameterizedTest
    @MethodSource("rows")
    void hasASourceASampleAndALookAlike(LogRule row) {
        assertThat(row.source()).isNotBlank();
        assertThat(row.samples()).isNotEmpty();
        assertThat(row.lookalikes()).isNotEmpty();
    }

    /** The agent compiles a built-in pattern only when a line needs it. */
    @ParameterizedTest
    @MethodSource("rows")
    void itsPatternsPassTheChecksOfASitesOwn(LogRule row) {
        LogPattern main = row.pattern();
        List<Regex> selective = new ArrayList<>(Arrays.asList(
                main.regex(),
                main.unless(),
                row.recovery() == null ? null : row.recovery().regex()));
        List<Regex> all = new ArrayList<>(selective);
        all.add(main.after());
        if (main.wrapped() != null) {
            all.addAll(Arrays.asList(
                    main.wrapped().first(),
                    main.wrapped().next(),
                    main.wrapped().last()));
        }
        all.stream().filter(Objects::nonNull).forEach(regex -> Patterns.compile(regex.pattern(), InputException::new));
        assertThat(selective)
                .noneMatch(regex -> regex != null
                        && regex.matcher("").find()
                        && regex.matcher("\0").find());
    }

    @ParameterizedTest
    @MethodSource("rows")
    void itsAnswerIsShortAndHasNoPlaceholderLeft(LogRule row) {
        assertThat(row.event() != null || !row.finding().remedy().isBlank())
                .as("it has a remedy")
                .isTrue();
        for (String sample : row.event() == null ? row.samples() : List.<String>of()) {
            Finding found = row.render(Subject.NODE, Instant.EPOCH, sample.replace('\n', ' '), List.of());
            assertThat(found.message() + " " + found.remedy())
                    .hasSizeLessThan(600)
                    .doesNotContainPattern("(?<![$%])\\{[a-z]+}");
        }
    }

    @ParameterizedTest
    @MethodSource("followedRows")
    void aSampleMatchesItsRowAloneAndReadsTheSameInEveryForm(LogRule row) {
        for (String sample : row.samples()) {
            List<Hit> live = live(row, sample);
            assertThat(live)
                    .as(sample)
                    .filteredOn(hit -> !hit.recovery())
                    .extracting(hit -> hit.rule().id())
                    .containsExactly(row.id());
            for (String log : saved(row, sample)) {
                assertThat(Saved.read(FOLLOWED, log).matches())
                        .as(log)
                        .map(match -> new Hit(match.rule(), match.recovery(), match.groups(), match.text()))
                        .isEqualTo(live);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("followedRows")
    void aLookAlikeMatchesNoRow(LogRule row) {
        for (String lookalike : row.lookalikes()) {
            assertThat(live(row, lookalike)).as(lookalike).isEmpty();
            for (String log : saved(row, lookalike)) {
                assertThat(Saved.read(FOLLOWED, log).texts()).as(log).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("rows")
    void aSampleOfTheDriversThatAProgramQuotesCountsOnlyInADrill(LogRule row) {
        for (String sample : row.event() == null ? List.<String>of() : row.samples()) {
            String log = eachLine(SYSLOG + "monitor[77]: saw ", sample);
            assertThat(Saved.read(ROWS, log).texts()).as(log).isEmpty();
            assertThat(Saved.read(ROWS, new ByteArrayInputStream(log.getBytes(UTF_8)), true)
                            .texts())
                    .containsExactly(live(row, sample).get(0).text());
        }
    }

    private static List<Hit> live(LogRule row, String text) {
        LogMatcher matcher = new LogMatcher(new CompiledRules(ROWS.stream()
                .filter(other -> other.log().kind() == row.log().kind())
                .toList()));
        return (row.pattern().lines() > 1 ? text.lines() : Stream.of(text))
                .flatMap(message -> matcher.match(message).stream())
                .toList();
    }

    private static List<String> saved(LogRule row, String text) {
        Log log = row.log();
        return switch (log.kind()) {
            case KERNEL ->
                row.pattern().lines() > 1
                        ? List.of(text, eachLine(UPTIME, text), eachLine(SYSLOG + "kernel: ", text))
                        : kernelRecord(text);
            case UNIT, PROGRAM -> List.of(text, eachLine(SYSLOG + log.name() + "[77]: ", text));
            case FILE, COMPONENT -> List.of(text);

            case POD -> List.of(text, eachLine("2026-06-30T11:07:05.123456789Z stderr F ", text));
        };
    }

    private static List<String> kernelRecord(String text) {
        return List.of(
                text,
                "4,2232,101339031,-;" + text.replace("\n", "\\x0a"),
                UPTIME + text.replace("\n", "\n" + " ".repeat(UPTIME.length())),
                SYSLOG + "kernel: " + UPTIME + text.replace("\n", "#012"),
                eachLine(SYSLOG + "kernel: " + UPTIME, text).replace("\n", "\r\n"),
                eachLine("2026-06-30T11:07:05.123456+02:00 node-1 kernel: ", text),
                JsonNodeFactory.instance
                        .objectNode()
                        .put("_TRANSPORT", "kernel")
                        .put("MESSAGE", text)
                        .toString());
    }

    private static String eachLine(String prefix, String text) {
        return text.lines().map(line -> prefix + line + "\n").collect(Collectors.joining());
    }
}

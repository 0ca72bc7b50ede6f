package dev.gpuvitals.health.site.internal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.input.internal.DurationText;
import dev.gpuvitals.health.input.internal.Printable;
import dev.gpuvitals.health.input.internal.Typos;
import dev.gpuvitals.health.input.internal.YamlValue;
import dev.gpuvitals.health.log.internal.LogMatcher;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import dev.gpuvitals.health.rule.internal.FindingTemplate;
import dev.gpuvitals.health.rule.internal.FindingYaml;
import dev.gpuvitals.health.rule.internal.LogRule;
import dev.gpuvitals.health.rule.internal.LogRuleYaml;
import dev.gpuvitals.health.script.internal.ScriptCheck;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a rule file in our own format. */
final class YamlRuleReader {
    static final List<String> SCRIPT_KEYS = Stream.concat(
                    Stream.of("name", "command", "every", "deadline", "grace", "test"), FindingYaml.KEYS.stream())
            .toList();

    private final SiteFile file;

    private YamlRuleReader(SiteFile file) {
        this.file = file;
    }

    static SiteFile read(Path path, String text) {
        YamlValue root = YamlValue.parse(path.toString(), text);
        if (root.isMapping() && root.get("plugin").isPresent()) {
            throw root.get("plugin").error("a file of node-problem-detector's must be named *.json");
        }
        root.allowing("conditions", "logs", "scripts");
        SiteFile file = new SiteFile(path);
        YamlRuleReader reader = new YamlRuleReader(file);
        root.get("conditions").items().forEach(reader::declare);
        LogRuleYaml rows = LogRuleYaml.forSite(file.name());
        root.get("logs").items().forEach(row -> reader.addLogRule(rows.read(row), row));
        root.get("scripts").items().forEach(reader::addScript);
        root.get("conditions").items().forEach(reader::warnIfNeverRaised);
        if (file.isEmpty()) {
            file.warn(root, "holds no rules");
        }
        return file;
    }

    private void declare(YamlValue row) {
        YamlValue type = row.allowing("type", "reason", "message").get("type");
        if (file.declared().stream().anyMatch(type.requiredText()::equalsIgnoreCase)) {
            throw type.error("is declared twice");
        }
        file.declare(
                type,
                Optional.of(row.get("reason")).filter(YamlValue::isPresent).map(FindingYaml::word),
                FindingYaml.sentence(row.get("message")));
    }

    private void warnIfNeverRaised(YamlValue row) {
        String type = row.get("type").requiredText();
        if (Stream.concat(file.logFindings(), file.scriptFindings())
                .noneMatch(finding -> finding.condition().equals(type))) {
            file.warn(row.get("type"), "no rule of this file raises " + type);
        }
    }

    private void addLogRule(LogRule rule, YamlValue row) {
        FindingTemplate finding = requireNonNull(rule.finding());
        checkFinding(finding, row);
        Set<String> groups = rule.pattern().regex().compiled().namedGroups().keySet();
        if (finding.subject() != Subject.Kind.NODE && !groups.contains("pci") && !groups.contains("name")) {
            throw row.get("subject").error("the pattern needs a group (?P<pci>...) or (?P<name>...) to say which one");
        }
        if (finding.severity() != Severity.INFO && rule.confirm().isEmpty()) {
            TenantLogs.risk(rule.log()).ifPresent(risk -> {
                throw row.get("log").error(risk + ", so the rule needs confirm, or severity: info");
            });
        }
        file.add(rule, row);
        checkExamples(rule, rule.samples(), row.get("samples"), true);
        checkExamples(rule, rule.lookalikes(), row.get("lookalikes"), false);
    }

    private static void checkExamples(LogRule rule, List<String> texts, YamlValue rows, boolean mustMatch) {
        List<YamlValue> places = rows.oneOrMore();
        for (int i = 0; i < texts.size(); i++) {
            if (LogMatcher.matches(rule, texts.get(i)) != mustMatch) {
                throw places.get(i).error(mustMatch ? mismatch(rule, texts.get(i)) : "the rule matches it");
            }
        }
    }

    private static String mismatch(LogRule rule, String sample) {
        long lines = sample.lines().count();
        int seen = rule.pattern().lines();
        return "the rule does not match it"
                + (lines > seen ? "; it has " + lines + " lines, and the rule has lines: " + seen : "");
    }

    private void addScript(YamlValue row) {
        row.allowing(SCRIPT_KEYS);
        String name = row.get("name").requiredText();
        if (!name.equals(SiteFile.checkName(name))) {
            throw row.get("name").error("must be lower-case words with hyphens, such as " + SiteFile.checkName(name));
        }
        FindingTemplate finding = FindingYaml.read(row, true);
        checkFinding(finding, row);
        boolean test = row.get("test").flag().orElse(false);
        for (String key : List.of("every", "grace")) {
            if (test && row.get(key).isPresent()) {
                throw row.get(key).error("a test runs only under doctor --tests, so this has no meaning");
            }
        }
        Check.Spec spec = file.scriptSpec(
                name,
                finding,
                duration(row.get("every"), Duration.ofSeconds(1), Duration.ofDays(7))
                        .orElse(Duration.ofMinutes(1)),
                duration(row.get("grace"), Duration.ZERO, Duration.ofDays(7)).orElse(Duration.ZERO),
                test ? Check.Trigger.REQUEST : Check.Trigger.SCHEDULE);
        Duration deadline = duration(row.get("deadline"), Duration.ofMillis(100), Duration.ofHours(6))
                .orElse(Duration.ofSeconds(10));
        file.add(
                new ScriptCheck(
                        spec, CommandWords.program(row.get("command"), file.absolutePath()), deadline, finding, null),
                row);
    }

    private void checkFinding(FindingTemplate finding, YamlValue row) {
        if (finding.reason().equals(Reason.OTHER.label())) {
            throw row.get("reason").error("Other is reserved; say what is wrong");
        }
        for (String key : List.of("message", "remedy")) {
            String text = row.get(key).text().orElse("");
            if (finding.subject() == Subject.Kind.NODE && (text.contains("{name}") || text.contains("{pci}"))) {
                throw row.get(key).error("{name} and {pci} are those of a device, so add a subject, such as disk");
            }
        }
        YamlValue at = row.get("condition");
        String condition = finding.condition();
        Optional<String> builtIn = BuiltInReasons.conditionOf(finding.reason());
        if (builtIn.isPresent() && !builtIn.get().equals(condition)) {
            throw at.error(finding.reason() + " is a built-in reason, and its condition is " + builtIn.get());
        }
        if (file.declared().contains(condition)) {
            if (finding.severity() == Severity.INFO) {
                throw at.error("an info finding raises no condition; make it a warning, or critical");
            }
        } else if (!Condition.OF_FINDINGS.contains(condition)) {
            throw at.error(undeclared(condition));
        } else if (builtIn.isEmpty()
                && finding.severity() != Severity.CRITICAL
                && !condition.equals(ConditionType.DEGRADED.label())) {
            file.warn(at, "only a critical finding raises " + condition);
        }
    }

    private String undeclared(String condition) {
        List<String> known = Stream.concat(file.declared().stream(), Condition.OF_FINDINGS.stream())
                .toList();
        Optional<String> refusal = known.stream().anyMatch(condition::equalsIgnoreCase)
                ? Optional.empty()
                : ConditionNames.refusal(condition);
        return refusal.orElseGet(() -> Printable.quote(condition)
                + " is not under conditions: in this file; the nearest is "
                + Typos.nearest(condition, known).orElseThrow());
    }

    private static Optional<Duration> duration(YamlValue value, Duration least, Duration most) {
        Optional<Duration> time = value.duration();
        if (time.isPresent() && (time.get().compareTo(least) < 0 || time.get().compareTo(most) > 0)) {
            throw value.error("must be from " + DurationText.format(least) + " to " + DurationText.format(most));
        }
        return time;
    }
}

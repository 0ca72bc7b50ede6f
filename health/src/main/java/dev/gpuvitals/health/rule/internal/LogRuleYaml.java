package dev.gpuvitals.health.rule.internal;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.gpuvitals.health.input.internal.DurationText;
import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.input.internal.YamlValue;
import dev.gpuvitals.health.model.Clearing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the rows under {@code logs:} in one file. */
public final class LogRuleYaml {
    public static final List<String> KEYS = List.of(
            "name",
            "log",
            "pattern",
            "lines",
            "unless",
            "after",
            "wrapped",
            "recovery",
            "rate",
            "confirm",
            "lookback",
            "delay",
            "source",
            "samples",
            "lookalikes");
    private static final Pattern RATE = Pattern.compile("(\\d{1,9})\\pZ+in\\pZ+(\\S+)");
    private static final int MAX_RATE = 10_000;
    private static final int MAX_NAME = 1024;

    private static final Pattern UNIT = Pattern.compile("\\w[\\w:.@\\\\-]*");
    private static final Pattern UNIT_TYPE =
            Pattern.compile(".*\\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)");
    private static final Pattern PROGRAM = Pattern.compile("[\\w/(][\\w:.@/()+-]*");
    private static final Pattern FILE = Pattern.compile("/[^[:cntrl:]*]+");
    private static final Pattern POD = Pattern.compile("[a-z0-9*.-]+(/[a-z0-9*.-]+){1,2}");

    private final String check;
    private final boolean builtIn;
    private final List<String> keys = new ArrayList<>(KEYS);
    private final RuleIds ids;
    private final Map<String, String> namedAt = new HashMap<>();

    private LogRuleYaml(String check, boolean builtIn) {
        this.check = check;
        this.builtIn = builtIn;
        this.ids = new RuleIds(check);
        keys.addAll(FindingYaml.KEYS);
        if (builtIn) {
            keys.add("event");
            keys.add("check");
        }
    }

    public static LogRuleYaml forSite(String check) {
        return new LogRuleYaml(check, false);
    }

    /** A built-in row's id is its name, so that a release can mend its pattern without a replay of the log. */
    static LogRuleYaml forBuiltIn(String check) {
        return new LogRuleYaml(check, true);
    }

    public LogRule read(YamlValue row) {
        row.allowing(keys);
        String name = row.get("name").text().orElse(null);
        String earlier = name == null ? null : namedAt.put(name, row.where());
        if (earlier != null) {
            throw row.get("name").error("the rule at " + earlier + " has this name too");
        }
        YamlValue place = row.get("log");
        Log log = builtIn && place.isMapping() && place.get("component").isPresent()
                ? new Log(Log.Kind.COMPONENT, place.get("component").requiredText(), null)
                : log(place);
        int lines = row.get("lines").count().orElse(1);
        if (lines < 1 || lines > LogPattern.MAX_LINES) {
            throw row.get("lines").error("must be from 1 to " + LogPattern.MAX_LINES);
        }
        YamlValue wrapped = row.get("wrapped").allowing("first", "next", "last");
        LogPattern pattern = new LogPattern(
                selective(row.get("pattern")),
                lines,
                row.get("unless").isPresent() ? selective(row.get("unless")) : null,
                row.get("after").isPresent() ? regex(row.get("after")) : null,
                wrapped.isPresent()
                        ? new LogPattern.Wrapped(
                                regex(wrapped.get("first")),
                                regex(wrapped.get("next")),
                                wrapped.get("last").isPresent() ? regex(wrapped.get("last")) : null)
                        : null);
        Set<String> confirm = new LinkedHashSet<>();
        row.get("confirm").oneOrMore().forEach(item -> confirm.add(item.requiredText()));
        String event = row.get("event").text().orElse(null);
        FindingTemplate finding = event != null && !row.get("reason").isPresent() ? null : FindingYaml.read(row, false);
        if (finding != null && finding.clearing() == Clearing.WHEN_GONE && confirm.isEmpty()) {
            throw row.get("clears").error("when-gone needs confirm, because a line never leaves a log");
        }
        return new LogRule(
                builtIn && name != null
                        ? check + "/" + name
                        : ids.next(log, pattern.regex().pattern(), finding == null ? "" + event : finding.reason()),
                log,
                pattern,
                row.get("recovery").isPresent() ? new LogPattern(selective(row.get("recovery")), 1) : null,
                rate(row.get("rate")),
                Set.copyOf(confirm),
                row.get("lookback").duration().orElse(null),
                row.get("delay").duration().orElse(Duration.ZERO),
                event,
                finding,
                row.get("source").text().orElse(""),
                texts(row.get("samples")),
                texts(row.get("lookalikes")));
    }

    /** A built-in pattern is left for its first use to compile. The tests check those. */
    private Regex regex(YamlValue value) {
        if (value.isList() || value.isMapping()) {
            throw value.error("must be a single value; put it in 'single quotes'");
        }
        String regex = value.exactText().orElseGet(value::requiredText);
        Patterns.pasteProblem(regex).ifPresent(problem -> {
            throw value.error(problem);
        });
        return builtIn ? new Regex(regex) : new Regex(Patterns.compile(regex, value::error));
    }

    private Regex selective(YamlValue value) {
        Regex pattern = regex(value);
        if (!builtIn && pattern.matcher("").find() && pattern.matcher("\0").find()) {
            throw value.error("matches every line; look for a stray | or *");
        }
        return pattern;
    }

    private static Log log(YamlValue value) {
        String forms = "must be kernel, or hold one of unit, program, file and pod";
        if (!value.isMapping()) {
            if (value.isList() || !value.text().orElse("kernel").equals("kernel")) {
                throw value.error(forms);
            }
            return Log.KERNEL;
        }
        Map<String, YamlValue> members =
                value.allowing("unit", "program", "file", "pod").members();
        if (members.size() != 1) {
            throw value.error(forms);
        }
        String key = members.keySet().iterator().next();
        YamlValue place = value.get(key);
        return switch (key) {
            case "unit" -> {
                String unit = logName(place, UNIT, "must be a unit's name, such as kubelet.service");
                yield new Log(Log.Kind.UNIT, UNIT_TYPE.matcher(unit).matches() ? unit : unit + ".service", null);
            }
            case "pod" -> {
                String pod = logName(place, POD, "must be namespace/pod/container, where * is any text");
                yield new Log(Log.Kind.POD, pod.indexOf('/') == pod.lastIndexOf('/') ? pod + "/*" : pod, null);
            }
            case "program" -> program(place);
            default -> file(place);
        };
    }

    /** The journal's lines under one syslog identifier. */
    public static Log program(YamlValue value) {
        String name = logName(value, PROGRAM, "must be a syslog identifier, such as dockerd");
        return name.equals("kernel") ? Log.KERNEL : new Log(Log.Kind.PROGRAM, name, null);
    }

    public static Log file(YamlValue value) {
        String form = "must be the whole path of one file on the host, with no .. or *";
        String path = logName(value, FILE, form);
        require(!path.contains("/../") && !path.endsWith("/"), value, form);
        return new Log(Log.Kind.FILE, path, null);
    }

    private static String logName(YamlValue value, Pattern form, String problem) {
        String name = value.requiredText();
        require(name.length() <= MAX_NAME && form.matcher(name).matches(), value, problem);
        return name;
    }

    private static LogRule.@Nullable Rate rate(YamlValue value) {
        if (value.text().isEmpty()) {
            return null;
        }
        String form = "must be a count from 1 to " + MAX_RATE + " and a time of 1s or more, as in '5 in 10m'";
        Matcher rate = RATE.matcher(value.requiredText());
        require(rate.matches(), value, form);
        int count = Integer.parseInt(rate.group(1));
        Duration window;
        try {
            window = DurationText.parse(rate.group(2));
        } catch (InputException notADuration) {
            throw value.error(form);
        }
        require(count >= 1 && count <= MAX_RATE && window.toSeconds() > 0, value, form);
        return new LogRule.Rate(count, window);
    }

    private static List<String> texts(YamlValue value) {
        return value.oneOrMore().stream()
                .map(item -> {
                    require(
                            !item.isMapping() && !item.isList(),
                            item,
                            "must be a single value; put it in 'single quotes'");
                    return item.exactText().orElseGet(item::requiredText);
                })
                .toList();
    }

    private static void require(boolean holds, YamlValue value, String problem) {
        if (!holds) {
            throw value.error(problem);
        }
    }
}

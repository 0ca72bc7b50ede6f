package dev.gpuvitals.health.input.internal;

import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * A place in a YAML or JSON file, which may be absent. Asking for a shape that it does not have throws an {@link InputException}
 * with the file, the line and the key. No message quotes the file's text, which may hold a private key.
 */
public final class YamlValue {
    private static final int NO_BREAK_SPACE = 0xA0;
    static final int MAX_DEPTH = 20;
    private static final int MAX_ALIASES = 50;
    private static final int MAX_PROBLEM_LENGTH = 120;

    private final String file;
    private final String path;
    private final int line;
    private final @Nullable Node node;

    /** Found on first use, since a row is asked for some thirty keys. */
    private @Nullable Map<String, YamlValue> members;

    private YamlValue(String file, String path, int line, @Nullable Node node) {
        this.file = file;
        this.path = path;
        this.line = line;
        this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    }

    /** The one document in the text; absent if there is none. */
    public static YamlValue parse(String file, String text) {
        LoaderOptions limits = new LoaderOptions();
        limits.setNestingDepthLimit(MAX_DEPTH);
        limits.setMaxAliasesForCollections(MAX_ALIASES);
        try {
            StreamReader reader = new StreamReader(new StringReader(text));
            Composer documents =
                    new Composer(new BoundedYaml(file, new ParserImpl(reader, limits)), new Resolver(), limits);
            YamlValue root = new YamlValue(file, "", 1, null);
            while (documents.checkNode()) {
                Node document = documents.getNode();
                YamlValue next = new YamlValue(file, "", lineOf(document), document);
                if (root.isPresent() && next.isPresent()) {
                    throw next.error("a second YAML document starts here; only one is allowed");
                }
                root = next.isPresent() ? next : root;
            }
            return root;
        } catch (MarkedYAMLException e) {
            int line = e.getProblemMark() == null ? 1 : e.getProblemMark().getLine() + 1;
            throw new InputException(
                    file + ":" + line + ": not valid YAML: " + brief(e.getProblem()) + pasteHint(text));
        } catch (YAMLException | IllegalArgumentException e) {
            throw new InputException(file + ": not valid YAML: " + brief(e.getMessage()));
        }
    }

    /** JSON as Go reads it: a key's case does not matter, unknown keys are dropped, and of two equal keys the last counts. */
    public static YamlValue parseJson(String file, String text, Collection<String> knownKeys) {
        Node root = JsonNodes.parse(file, text, knownKeys);
        return new YamlValue(file, "", lineOf(root), root);
    }

    public boolean isPresent() {
        return node != null;
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    public boolean isMapping() {
        return node instanceof MappingNode;
    }

    /** The file and line, as {@code config.yaml:7}. */
    public String where() {
        return file + ":" + line;
    }

    public InputException error(String problem) {
        return new InputException(where() + ": " + (path.isEmpty() ? "" : path + ": ") + problem);
    }

    public YamlValue get(String key) {
        YamlValue member = members().get(key);
        return member != null ? member : new YamlValue(file, pathTo(key), line, null);
    }

    /** Refuses any other key, since a misspelt one would otherwise be ignored in silence. */
    public YamlValue allowing(String... keys) {
        return allowing(List.of(keys));
    }

    public YamlValue allowing(Collection<String> keys) {
        members().forEach((key, member) -> {
            if (!keys.contains(key)) {
                throw member.error("unknown key; the nearest is "
                        + Typos.nearest(key, keys).orElse("none"));
            }
        });
        return this;
    }

    /** A mapping's entries in order, with those merged in by {@code <<}; none if absent. */
    public Map<String, YamlValue> members() {
        if (members == null) {
            members = Collections.unmodifiableMap(mergedMembers());
        }
        return members;
    }

    private Map<String, YamlValue> mergedMembers() {
        Map<String, YamlValue> members = ownMembers();
        YamlValue merged = members.remove("<<");
        if (merged != null) {
            for (YamlValue base : merged.isList() ? merged.items() : List.of(merged)) {
                base.ownMembers().forEach(members::putIfAbsent);
            }
        }
        return members;
    }

    /** A list's items; none if absent. */
    public List<YamlValue> items() {
        List<YamlValue> items = new ArrayList<>();
        if (node instanceof SequenceNode list) {
            for (Node item : list.getValue()) {
                items.add(new YamlValue(file, path + "[" + items.size() + "]", lineOf(item), item));
            }
        } else if (node != null) {
            throw error("must be a list");
        }
        return items;
    }

    /** A single value without the space around it; empty if absent or blank. */
    public Optional<String> text() {
        if (node instanceof ScalarNode scalar) {
            return Optional.of(scalar.getValue().strip()).filter(value -> !value.isEmpty());
        }
        if (node != null) {
            throw error("must be a single value");
        }
        return Optional.empty();
    }

    /** The same, but with any space that was put inside quotes. A block's lines lose the space at their ends. */
    public Optional<String> exactText() {
        if (!(node instanceof ScalarNode scalar)) {
            return text();
        }
        String value = scalar.getValue();
        boolean block = scalar.getScalarStyle() == ScalarStyle.LITERAL || scalar.getScalarStyle() == ScalarStyle.FOLDED;
        if (block) {
            value = value.stripTrailing().lines().map(String::stripTrailing).collect(Collectors.joining("\n"));
        }
        return Optional.of(value).filter(text -> !text.isEmpty());
    }

    /** A list's items, or else this value alone; none if absent. */
    public List<YamlValue> oneOrMore() {
        return isList() || node == null ? items() : List.of(this);
    }

    /** One of some constants, by its label. */
    public <T> Optional<T> choice(T[] constants, Function<T, String> label) {
        return text().map(word -> Arrays.stream(constants)
                .filter(constant -> label.apply(constant).equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> error(
                        "must be one of " + Arrays.stream(constants).map(label).collect(Collectors.joining(", ")))));
    }

    public String requiredText() {
        return text().orElseThrow(() -> error("is required"));
    }

    public Optional<Boolean> flag() {
        return text().map(value -> switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw error("must be true or false");
        });
    }

    public Optional<Integer> count() {
        return text().map(value -> {
            if (!value.matches("\\d{1,9}")) {
                throw error("must be a whole number from 0 to 999999999");
            }
            return Integer.valueOf(value);
        });
    }

    public Optional<Duration> duration() {
        Optional<String> text = text();
        try {
            return text.map(DurationText::parse);
        } catch (InputException e) {
            throw error("must be a duration such as 500ms, 20s or 1m30s");
        }
    }

    private Map<String, YamlValue> ownMembers() {
        Map<String, YamlValue> members = new LinkedHashMap<>();
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                    throw error("has a key that is not a plain word");
                }
                YamlValue member = new YamlValue(file, pathTo(key.getValue()), lineOf(key), entry.getValueNode());
                YamlValue earlier = members.put(key.getValue(), member);
                if (earlier != null) {
                    throw member.error("is already set on line " + earlier.line);
                }
            }
        } else if (node != null) {
            throw error("must hold 'key: value' lines");
        }
        return members;
    }

    private String pathTo(String key) {
        return path.isEmpty() ? brief(key) : path + "." + brief(key);
    }

    /** Text copied from a web page has spaces that look ordinary and are not spaces to YAML. */
    private static String pasteHint(String text) {
        int at = text.indexOf(NO_BREAK_SPACE);
        return at < 0 ? "" : "; line " + text.substring(0, at + 1).lines().count() + " has a no-break space";
    }

    private static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    static String brief(@Nullable String text) {
        String all = String.valueOf(text);
        return Printable.escape(all.substring(0, Math.min(all.length(), MAX_PROBLEM_LENGTH)));
    }
}

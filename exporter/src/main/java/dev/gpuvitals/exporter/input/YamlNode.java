package dev.gpuvitals.exporter.input;

import dev.gpuvitals.exporter.cli.UsageException;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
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
import picocli.CommandLine.TypeConversionException;

/**
 * A place in a YAML file, which may be absent. Asking for a shape that it does not have throws a {@link UsageException}
 * with the file, the line and the key. No message quotes the file's text, which may hold a private key.
 */
public final class YamlNode {
    private static final int NO_BREAK_SPACE = 0xA0;
    private static final int MAX_DEPTH = 20;
    private static final int MAX_ALIASES = 50;
    private static final int MAX_PROBLEM_LENGTH = 120;

    private final String file;
    private final String path;
    private final int line;
    private final @Nullable Node node;

    private YamlNode(String file, String path, int line, @Nullable Node node) {
        this.file = file;
        this.path = path;
        this.line = line;
        this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    }

    /** The one document in the text; absent if there is none. */
    public static YamlNode parse(String file, String text) {
        LoaderOptions limits = new LoaderOptions();
        limits.setNestingDepthLimit(MAX_DEPTH);
        limits.setMaxAliasesForCollections(MAX_ALIASES);
        try {
            StreamReader reader = new StreamReader(new StringReader(text));
            Composer documents =
                    new Composer(new BoundedYaml(file, new ParserImpl(reader, limits)), new Resolver(), limits);
            YamlNode root = new YamlNode(file, "", 1, null);
            while (documents.checkNode()) {
                Node document = documents.getNode();
                YamlNode next = new YamlNode(file, "", lineOf(document), document);
                if (root.isPresent() && next.isPresent()) {
                    throw next.error("a second YAML document starts here; only one is allowed");
                }
                root = next.isPresent() ? next : root;
            }
            return root;
        } catch (MarkedYAMLException e) {
            int line = e.getProblemMark() == null ? 1 : e.getProblemMark().getLine() + 1;
            throw new UsageException(
                    file + ":" + line + ": not valid YAML: " + brief(e.getProblem()) + pasteHint(text));
        } catch (YAMLException | IllegalArgumentException e) {
            throw new UsageException(file + ": not valid YAML: " + brief(e.getMessage()));
        }
    }

    public boolean isPresent() {
        return node != null;
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    /** The file and line, as {@code config.yaml:7}. */
    public String where() {
        return file + ":" + line;
    }

    public UsageException error(String problem) {
        return new UsageException(where() + ": " + (path.isEmpty() ? "" : path + ": ") + problem);
    }

    public YamlNode get(String key) {
        YamlNode member = members().get(key);
        return member != null ? member : new YamlNode(file, pathTo(key), line, null);
    }

    /** Refuses any other key, since a misspelt one would otherwise be ignored in silence. */
    public YamlNode allowing(String... keys) {
        return allowing(List.of(keys));
    }

    public YamlNode allowing(Collection<String> keys) {
        members().forEach((key, member) -> {
            if (!keys.contains(key)) {
                throw member.error("unknown key; the nearest is "
                        + Spelling.nearest(key, keys).orElse("none"));
            }
        });
        return this;
    }

    /** A mapping's entries in order, with those merged in by {@code <<}; none if absent. */
    public Map<String, YamlNode> members() {
        Map<String, YamlNode> members = ownMembers();
        YamlNode merged = members.remove("<<");
        if (merged != null) {
            for (YamlNode base : merged.isList() ? merged.items() : List.of(merged)) {
                base.ownMembers().forEach(members::putIfAbsent);
            }
        }
        return members;
    }

    /** A list's items; none if absent. */
    public List<YamlNode> items() {
        List<YamlNode> items = new ArrayList<>();
        if (node instanceof SequenceNode list) {
            for (Node item : list.getValue()) {
                items.add(new YamlNode(file, path + "[" + items.size() + "]", lineOf(item), item));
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
        try {
            return text().map(Durations::parse);
        } catch (TypeConversionException e) {
            throw error("must be a duration such as 500ms, 20s or 1m30s");
        }
    }

    private Map<String, YamlNode> ownMembers() {
        Map<String, YamlNode> members = new LinkedHashMap<>();
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                    throw error("has a key that is not a plain word");
                }
                YamlNode member = new YamlNode(file, pathTo(key.getValue()), lineOf(key), entry.getValueNode());
                YamlNode earlier = members.put(key.getValue(), member);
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

    private static String brief(@Nullable String text) {
        String all = String.valueOf(text);
        return PlainText.escape(all.substring(0, Math.min(all.length(), MAX_PROBLEM_LENGTH)));
    }
}

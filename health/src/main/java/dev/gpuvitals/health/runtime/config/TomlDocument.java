package dev.gpuvitals.health.runtime.config;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** Parses TOML into settings. The parser's own messages quote the input, so none is passed on. */
final class TomlDocument {
    /** The parser holds a kilobyte or more for each item or error, so the size of a file alone does not bound it. */
    private static final int MAX_ITEMS = 16_384;

    /** A comment that could end a long string, or that holds a forbidden character, is left to the parser. */
    private static final Pattern IDLE_LINE =
            Pattern.compile("[ \t]*+(?:#(?!.*(?:\"\"\"|'{3}))[^\\x00-\\x08\\x0a-\\x1f\\x7f]*+)?", Pattern.DOTALL);

    private final String file;

    /** The file's line for each line that the parser sees. */
    private final int[] lineNumbers;

    private TomlDocument(String file, int[] lineNumbers) {
        this.file = file;
        this.lineNumbers = lineNumbers;
    }

    static Setting parse(String file, String text) throws Refusal, IOException {
        // The parser of containerd 1.x takes a lone carriage return for a line end, and so does lines().
        List<String> lines =
                (text.startsWith("\uFEFF") ? text.substring(1) : text).lines().toList();
        // Our parser's time grows with the square of a run of comments and blank lines, so it is given none.
        int[] kept = IntStream.rangeClosed(1, lines.size())
                .filter(number -> !IDLE_LINE.matcher(lines.get(number - 1)).matches())
                .toArray();
        String content =
                IntStream.of(kept).mapToObj(number -> lines.get(number - 1)).collect(Collectors.joining("\n"));
        if (content.chars().filter(mark -> "\n,=[{".indexOf(mark) >= 0).count() > MAX_ITEMS) {
            throw new FileSystemException(file, null, "has more than the limit of 16,384 lines, keys and values");
        }
        return new TomlDocument(file, kept).read(content);
    }

    private Setting read(String content) throws Refusal {
        TomlParseResult result =
                Toml.parse(content, TomlParseOptions.sourceless().withMaxNestingDepth(Setting.MAX_DEPTH));
        if (result.hasErrors()) {
            TomlParseError error = result.errors().get(0);
            Place place = place(error.position());
            if (String.valueOf(error.getMessage()).contains("previously defined")) {
                throw new Refusal(place, "a table or key is defined a second time", "merge it with the earlier one");
            }
            throw new Refusal(
                    place,
                    "it is not valid TOML at column " + error.position().column(),
                    "correct the syntax; look for an unclosed quote or bracket, or a string without quotes");
        }
        return convert(result, Place.of(file));
    }

    private Place place(TomlPosition position) {
        return new Place(file, lineNumbers[Math.min(position.line(), lineNumbers.length) - 1]);
    }

    private Setting convert(Object value, Place place) {
        if (value instanceof TomlTable table) {
            Map<String, Setting> entries = new LinkedHashMap<>();
            for (Map.Entry<String, Object> entry : table.entrySet()) {
                TomlPosition position = table.inputPositionOf(List.of(entry.getKey()));
                Place at = position == null ? place : place(position);
                entries.put(entry.getKey(), convert(entry.getValue(), at));
            }
            return new Setting(entries, place);
        }
        if (value instanceof TomlArray array) {
            return new Setting(
                    IntStream.range(0, array.size())
                            .mapToObj(index -> convert(array.get(index), place))
                            .toList(),
                    place);
        }
        return new Setting(value, place);
    }
}

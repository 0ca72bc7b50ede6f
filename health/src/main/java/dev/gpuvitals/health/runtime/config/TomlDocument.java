package dev.gpuvitals.health.runtime.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    private TomlDocument() {}

    static Setting parse(String file, String text) throws Refusal {
        // The parser of containerd 1.x takes a lone carriage return for a line end.
        String lines = text.replaceAll("\r(?!\n)", "\n");
        TomlParseResult result = Toml.parse(
                lines.startsWith("\uFEFF") ? lines.substring(1) : lines,
                TomlParseOptions.sourceless().withMaxNestingDepth(Setting.MAX_DEPTH));
        if (result.hasErrors()) {
            TomlParseError error = result.errors().get(0);
            Place place = new Place(file, error.position().line());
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

    private static Setting convert(Object value, Place place) {
        if (value instanceof TomlTable table) {
            Map<String, Setting> entries = new LinkedHashMap<>();
            for (Map.Entry<String, Object> entry : table.entrySet()) {
                TomlPosition position = table.inputPositionOf(List.of(entry.getKey()));
                Place at = position == null ? place : new Place(place.file(), position.line());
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

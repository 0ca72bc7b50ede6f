package dev.gpuvitals.health.runtime.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import java.io.IOException;
import java.util.Optional;

/** Picks one top-level value out of a YAML or JSON file. */
public final class YamlKey {
    private YamlKey() {}

    /** Empty if the key is absent, is blank or no scalar, or lies beyond a syntax error. */
    public static Optional<String> find(String text, String key) throws IOException {
        return text.contains(key) ? Parser.find(text, key) : Optional.empty();
    }

    /** Apart, so that the YAML classes load only for a file that may hold the key. */
    private static final class Parser {
        static Optional<String> find(String text, String key) throws IOException {
            JsonFactory format = text.stripLeading().startsWith("{") ? new JsonFactory() : new YAMLFactory();
            try (JsonParser parser = format.createParser(text)) {
                parser.nextToken();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    JsonToken token = parser.nextToken();
                    if (name.equals(key) && token != null && token.isScalarValue()) {
                        return Optional.ofNullable(parser.getValueAsString()).filter(value -> !value.isBlank());
                    }
                    parser.skipChildren();
                }
                return Optional.empty();
            } catch (JsonProcessingException malformed) {
                return Optional.empty();
            }
        }
    }
}

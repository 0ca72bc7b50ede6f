package dev.gpuvitals.health.runtime.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Parses JSON into settings. The parser's own messages quote the input, so none is passed on. */
final class JsonDocument {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Setting.MAX_DEPTH)
                    .build())
            .build();

    private JsonDocument() {}

    /** An empty text is an empty object, and a null is as good as an absent key, as they are to dockerd. */
    static Setting parse(String file, String text) throws Refusal, IOException {
        try (JsonParser parser = JSON.createParser(text.startsWith("\uFEFF") ? text.substring(1) : text)) {
            try {
                if (parser.nextToken() == null) {
                    return Setting.emptyTable(Place.of(file));
                }
                Setting document = value(parser, Place.of(file));
                if (document.isTable() && parser.nextToken() == null) {
                    return document;
                }
            } catch (JsonProcessingException malformed) {
                throw invalid(file, Objects.requireNonNullElse(malformed.getLocation(), parser.currentLocation()));
            }
            throw invalid(file, parser.currentTokenLocation());
        }
    }

    private static Refusal invalid(String file, JsonLocation at) {
        return new Refusal(
                new Place(file, Math.max(0, at.getLineNr())),
                "it is not one valid JSON object, from column " + at.getColumnNr(),
                "correct the syntax; look for a stray brace, a missing or trailing comma, or a comment");
    }

    private static Setting value(JsonParser parser, Place place) throws IOException {
        return new Setting(
                switch (parser.currentToken()) {
                    case START_OBJECT -> entries(parser, place.file());
                    case START_ARRAY -> items(parser, place);
                    case VALUE_STRING -> parser.getText();
                    case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
                    default -> parser.currentToken();
                },
                place);
    }

    private static Map<String, Setting> entries(JsonParser parser, String file) throws IOException {
        Map<String, Setting> entries = new LinkedHashMap<>();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            Place place = new Place(file, parser.currentTokenLocation().getLineNr());
            if (parser.nextToken() != JsonToken.VALUE_NULL) {
                entries.merge(key, value(parser, place), Setting::overlaidWith);
            }
        }
        return entries;
    }

    private static List<Setting> items(JsonParser parser, Place place) throws IOException {
        List<Setting> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(value(parser, place));
        }
        return items;
    }
}

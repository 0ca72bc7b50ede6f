package dev.gpuvitals.health.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** One line of the journal: a CRC-32 in hex, a space, and a flat JSON object of texts and lists of texts. */
final class JournalLine {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int PREFIX = 9;

    private final Map<String, String> texts = new LinkedHashMap<>();
    private final Map<String, List<String>> lists = new LinkedHashMap<>();

    static JournalLine ofType(String type) {
        return new JournalLine().with("type", type);
    }

    /** Reads a line without its newline. */
    static JournalLine parse(byte[] bytes, int from, int to) throws IOException {
        if (to - from <= PREFIX || !new String(bytes, from, PREFIX, UTF_8).equals(checksum(bytes, from + PREFIX, to))) {
            throw new IOException("wrong checksum");
        }
        JournalLine line = new JournalLine();
        try (JsonParser json = JSON.createParser(bytes, from + PREFIX, to - from - PREFIX)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                if (json.nextToken() != JsonToken.START_ARRAY) {
                    line.with(name, json.getText());
                    continue;
                }
                List<String> items = new ArrayList<>();
                for (String item = json.nextTextValue(); item != null; item = json.nextTextValue()) {
                    items.add(item);
                }
                line.withAll(name, items);
            }
        }
        return line;
    }

    /** Adds a value's text; a null is left out. */
    JournalLine with(String name, @Nullable Object value) {
        if (value != null) {
            texts.put(name, value.toString());
        }
        return this;
    }

    JournalLine withAll(String name, Collection<?> values) {
        lists.put(name, values.stream().map(Object::toString).toList());
        return this;
    }

    Optional<String> find(String name) {
        return Optional.ofNullable(texts.get(name));
    }

    String text(String name) {
        return find(name).orElseThrow(() -> new IllegalArgumentException("no " + name));
    }

    long number(String name) {
        return Long.parseLong(text(name));
    }

    Instant time(String name) {
        return Instant.parse(text(name));
    }

    List<String> list(String name) {
        return lists.getOrDefault(name, List.of());
    }

    void writeTo(ByteArrayOutputStream out) throws IOException {
        ByteArrayOutputStream object = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(object)) {
            json.writeStartObject();
            for (Map.Entry<String, String> text : texts.entrySet()) {
                json.writeStringField(text.getKey(), text.getValue());
            }
            for (Map.Entry<String, List<String>> list : lists.entrySet()) {
                json.writeFieldName(list.getKey());
                json.writeArray(
                        list.getValue().toArray(String[]::new),
                        0,
                        list.getValue().size());
            }
            json.writeEndObject();
        }
        out.writeBytes(checksum(object.toByteArray(), 0, object.size()).getBytes(UTF_8));
        object.writeTo(out);
        out.write('\n');
    }

    private static String checksum(byte[] bytes, int from, int to) {
        CRC32 crc = new CRC32();
        crc.update(bytes, from, to - from);
        return HexFormat.of().toHexDigits((int) crc.getValue()) + " ";
    }
}

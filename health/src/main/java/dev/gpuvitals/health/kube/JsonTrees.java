package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads and writes trees without an ObjectMapper, which loads some 350 classes. So does a node's {@code toString}. */
final class JsonTrees {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,17}");

    private JsonTrees() {}

    /**
     * The value that starts at the parser's current token. Any but a plain whole number or truth value is kept as the
     * text that was written, so a password such as 0123 or 1e3 stays what it is.
     */
    static JsonNode read(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            ObjectNode object = NODES.objectNode();
            while (advance(parser) != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                advance(parser);
                object.set(name, read(parser));
            }
            return object;
        } else if (token == JsonToken.START_ARRAY) {
            ArrayNode array = NODES.arrayNode();
            while (advance(parser) != JsonToken.END_ARRAY) {
                array.add(read(parser));
            }
            return array;
        } else if (token == JsonToken.VALUE_NULL) {
            return NODES.nullNode();
        }
        String text = parser.getText();
        if (token.isBoolean() && (text.equals("true") || text.equals("false"))) {
            return NODES.booleanNode(token == JsonToken.VALUE_TRUE);
        } else if (token.isNumeric() && WHOLE.matcher(text).matches()) {
            return NODES.numberNode(Long.parseLong(text));
        }
        return NODES.textNode(text);
    }

    static void write(JsonNode tree, JsonGenerator out) throws IOException {
        if (tree.isObject()) {
            out.writeStartObject();
            for (Map.Entry<String, JsonNode> field : tree.properties()) {
                out.writeFieldName(field.getKey());
                write(field.getValue(), out);
            }
            out.writeEndObject();
        } else if (tree.isArray()) {
            out.writeStartArray();
            for (JsonNode item : tree) {
                write(item, out);
            }
            out.writeEndArray();
        } else if (tree.isTextual()) {
            out.writeString(tree.textValue());
        } else {
            out.writeRawValue(tree.asText("null"));
        }
    }

    private static JsonToken advance(JsonParser parser) throws IOException {
        JsonToken next = parser.nextToken();
        if (next == null) {
            throw new JsonParseException(parser, "cut short");
        }
        return next;
    }
}

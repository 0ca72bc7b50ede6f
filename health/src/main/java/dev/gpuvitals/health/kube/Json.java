package dev.gpuvitals.health.kube;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Kubernetes objects as JSON trees. */
final class Json {
    /** The longest text is a ConfigMap's, at 1 MiB. A table of names would keep those of skipped fields too. */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(2 << 20)
                    .maxNestingDepth(100)
                    .build())
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    /** The API server's limit for an Event's note, and a sensible one for a condition. */
    static final int MAX_MESSAGE = 1024;

    private Json() {}

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** A parser that leaves out the bulk that nothing here reads, so a node's pod list fits the small heap. */
    static JsonParser parser(InputStream in) throws IOException {
        return new FilteringParserDelegate(
                FACTORY.createParser(in), WithoutBulk.OBJECT, TokenFilter.Inclusion.INCLUDE_NON_NULL, true);
    }

    /** A parser that leaves nothing out. */
    static JsonParser wholeParser(InputStream in) throws IOException {
        return FACTORY.createParser(in);
    }

    /** The next document, or a missing node at the end. */
    static JsonNode next(JsonParser parser) throws IOException {
        JsonParser bounded = new BoundedParser(parser);
        if (!bounded.hasCurrentToken() && bounded.nextToken() == null) {
            return MissingNode.getInstance();
        }
        JsonNode document = JsonTrees.read(bounded);
        bounded.clearCurrentToken();
        return document;
    }

    static String write(JsonNode tree) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            JsonTrees.write(tree, out);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return text.toString();
    }

    static Map<String, String> strings(JsonNode object) {
        Map<String, String> values = new HashMap<>();
        object.properties()
                .forEach(entry -> values.put(entry.getKey(), entry.getValue().asText()));
        return Map.copyOf(values);
    }

    /** A field's text; empty if it is missing, null or no single value. */
    static String text(JsonNode object, String field) {
        return object.path(field).asText("");
    }

    /** A field that is true in any of YAML's spellings. */
    static boolean flag(JsonNode object, String field) {
        return text(object, field).matches("(?i)true|yes|on|y|1");
    }

    static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** One line of bounded length that the server stores exactly as it is sent. */
    static String message(String text) {
        StringBuilder line = new StringBuilder();
        text.codePoints()
                .limit(MAX_MESSAGE)
                .map(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE ? ' ' : c)
                .forEach(line::appendCodePoint);
        return line.toString();
    }

    /** Drops large fields of {@code metadata} and {@code status}, and keeps every other subtree whole. */
    private static final class WithoutBulk extends TokenFilter {
        /** A Node's annotations hold its silences, and its managedFields say who wrote each condition. */
        static final TokenFilter OBJECT = new WithoutBulk(Set.of("ownerReferences", "images"));

        private static final TokenFilter LISTED =
                new WithoutBulk(Set.of("ownerReferences", "images", "managedFields", "annotations"));
        private static final Set<String> ENVELOPES = Set.of("object", "metadata", "status");

        private final Set<String> bulk;

        WithoutBulk(Set<String> bulk) {
            this.bulk = bulk;
        }

        @Override
        public @Nullable TokenFilter includeProperty(String name) {
            if (bulk.contains(name)) {
                return null;
            } else if (name.equals("items")) {
                return LISTED;
            }
            return ENVELOPES.contains(name) ? this : INCLUDE_ALL;
        }
    }
}

package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class JsonTest {
    private static final String POD =
            """
            {"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": {
             "name": "train-0", "generateName": "train-", "namespace": "ml", "resourceVersion": "123456789",
             "uid": "0b6c8a9e-3c1d-4f57-9d2e-5a7b8c9d0e1f", "creationTimestamp": "2026-01-01T00:00:00Z",
             "labels": {%s}, "ownerReferences": [{"kind": "Job", "name": "train"}], "managedFields": [%s]}}
            """.formatted(list(12, i -> "\"example.com/label-" + i + "\": \"value\""), list(200, i -> "{}"));

    @Test
    void anAnswerWhoseTreeWouldOverrunTheHeapIsRefused() {
        assertRefused("{\"items\": [" + list(300_000, i -> "{\"a\": 1}") + "]}", "250,000");
        assertRefused("{\"spec\": {" + list(200_000, i -> "\"" + i + "\": 1") + "}}", "250,000");
        assertRefused("{\"spec\": {" + list(200, i -> "\"" + i + "x".repeat(40_000) + "\": 1") + "}}", "4 MiB");
        assertRefused("{\"spec\": [" + list(5, i -> "\"" + "x".repeat(1 << 20) + "\"") + "]}", "4 MiB");
        assertRefused("{\"spec\": \"" + "x".repeat(3 << 20) + "\"}", "length");
        assertRefused("{\"spec\": " + "[".repeat(200), "depth");
    }

    @Test
    void whatIsSkippedDoesNotCountAndEachDocumentOfAWatchStartsAfresh() throws IOException {
        String pods = "{\"items\": [" + String.join(",", Collections.nCopies(4000, POD)) + "]}";
        try (JsonParser parser = parser(pods + pods)) {
            assertThat(Json.next(parser).path("items")).hasSize(4000);
            assertThat(Json.next(parser).at("/items/3999/metadata/labels")).hasSize(12);
            assertThat(Json.next(parser).isMissingNode()).isTrue();
        }
    }

    @Property(tries = 100, seed = "5")
    void aTreeIsWrittenAndReadAsJacksonsMapperDoes(
            @ForAll @Size(max = 4)
                    Map<@StringLength(max = 8) String, @Size(max = 4) List<@StringLength(max = 8) String>> texts,
            @ForAll int number,
            @ForAll boolean flag)
            throws IOException {
        ObjectNode tree = Json.object().put("n", (long) number).put("b", flag).putNull("none");
        tree.putArray("nested").add(new ObjectMapper().<ObjectNode>valueToTree(texts));

        assertThat(Json.write(tree)).isEqualTo(tree.toString());
        assertThat(Json.next(new JsonFactory().createParser(tree.toString()))).isEqualTo(tree);
    }

    private static void assertRefused(String document, String limit) {
        assertThatIOException().isThrownBy(() -> Json.next(parser(document))).withMessageContaining(limit);
    }

    private static JsonParser parser(String text) throws IOException {
        return Json.parser(new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(","));
    }
}

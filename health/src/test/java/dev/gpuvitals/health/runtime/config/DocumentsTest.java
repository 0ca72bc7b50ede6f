package dev.gpuvitals.health.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentsTest {
    @Property(seed = "3", tries = 300)
    void aDocumentIsParsedOrRefusedWithoutBeingQuoted(@ForAll("soup") String text) throws IOException {
        for (boolean json : new boolean[] {true, false}) {
            try {
                assertThat((json ? JsonDocument.parse("f", text) : TomlDocument.parse("f", text)).isTable())
                        .isTrue();
            } catch (Refusal refusal) {
                assertThat(refusal.problem().toString()).doesNotContain("hunter2");
                assertThat(refusal.problem().place().file()).isEqualTo("f");
            }
        }
        assertThat(ReportedConfig.parse(text)).isEmpty();
        assertThat(YamlKey.find(text, "a").orElse("a")).isNotBlank();
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of(
                        "{", "}", "[", "]", "\"a\"", "a", ":", ": ", " = ", ",", ".", "\n", "\"", "hunter2", "1",
                        "null", "\\", "\0")
                .list()
                .ofMaxSize(14)
                .map(words -> String.join("", words));
    }

    @Test
    void deepNestingIsRefused() {
        String deep = "[".repeat(16_000) + "]".repeat(16_000);
        assertThatThrownBy(() -> TomlDocument.parse("f", "a = " + deep)).isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> TomlDocument.parse("f", "[" + "a.".repeat(20_000) + "a]"))
                .isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> JsonDocument.parse("f", "{\"a\": " + deep + "}"))
                .isInstanceOf(Refusal.class);
    }

    @Property(seed = "5", tries = 200)
    void anyVersionHasADialect(@ForAll String before, @ForAll int major, @ForAll int minor) {
        assertThat(Dialect.of(before + major + "." + minor)).isNotEmpty();
    }

    @Test
    void aPartialVersionLeavesSeveralDialects() {
        assertThat(Dialect.of("1.6.20~ds1")).containsExactly(Dialect.V1_6);
        assertThat(Dialect.of("v1.7")).containsExactly(Dialect.V1_7, Dialect.V1_7_16, Dialect.V1_7_17);
        assertThat(Dialect.of("2")).containsExactly(Dialect.V2_0, Dialect.V2_3, Dialect.V2_4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\n", "a\r", "a=1\n", "1,", "{},"})
    void aFileTooDenseForTheHeapIsNamed(String item) {
        assertThatThrownBy(() -> TomlDocument.parse("/etc/f.toml", item.repeat(Sources.MAX_FILE_BYTES / item.length())))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("/etc/f.toml", "limit");
    }

    @Test
    void commentsCountAgainstNoLimit() throws Exception {
        Setting document =
                TomlDocument.parse("f", "# a, b\n\n".repeat(20_000) + "a = \"\"\"\n# ends here\"\"\"\nb = 1");
        assertThat(document.placeOf("b")).isEqualTo(new Place("f", 40_003));
    }
}

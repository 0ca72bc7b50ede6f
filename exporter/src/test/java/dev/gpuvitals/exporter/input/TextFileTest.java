package dev.gpuvitals.exporter.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextFileTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16LE,false", "UTF-16BE,true", "windows-1252,false"})
    void readsEachEncoding(String encoding, boolean marked) throws IOException {
        Path file = Files.writeString(
                folder.resolve("f"), (marked ? "\uFEFF" : "") + "in °C – hot\r\n", Charset.forName(encoding));

        assertThat(TextFile.read(file)).isEqualTo("in °C – hot\r\n");
    }

    @Test
    void saysWhyItCannotRead() {
        assertThatThrownBy(() -> TextFile.read(folder)).hasMessage(folder + ": is a folder, not a file");
        assertThatThrownBy(() -> TextFile.read(folder.resolve("f"))).hasMessageEndingWith("/f: no such file");
        assertThatThrownBy(() -> TextFile.read(Path.of("/dev/zero"))).hasMessageEndingWith("limit of 1 MiB");
    }

    @Test
    void outsideTextStaysOnOneHarmlessLine() {
        assertThat(PlainText.escape("a\nb\u001b[2J\u202eé")).isEqualTo("a\\nb\\u001b[2J\\u202eé");
        assertThat(PlainText.quote("x".repeat(5000))).hasSizeLessThan(110);
    }
}

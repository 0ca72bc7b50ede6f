package dev.gpuvitals.exporter.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class LoggingTest {
    private static String line(Logging.Format format) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        LogRecord entry = new LogRecord(Level.WARNING, "pod \"a\"\nERROR forged\u001b[2J {0}");
        entry.setThrown(new IOException("outer", new IllegalStateException("in\rner")));
        new Logging(format, false, new PrintStream(out, true, UTF_8)).publish(entry);
        return out.toString(UTF_8);
    }

    @Test
    void textIsOneLineWhateverItQuotes() {
        assertThat(line(Logging.Format.TEXT))
                .hasLineCount(1)
                .contains("Z WARN pod \"a\"\\nERROR forged\\u001b[2J {0}: java.io.IOException: outer; caused by")
                .doesNotContain("\r", "\u001b");
    }

    @Test
    void jsonIsOneObjectALine() throws IOException {
        String line = line(Logging.Format.JSON);
        JsonNode entry = new ObjectMapper().readTree(line);

        assertThat(line).hasLineCount(1);
        assertThat(entry.fieldNames()).toIterable().containsExactly("time", "level", "msg");
        assertThat(entry.get("msg").asText()).startsWith("pod \"a\"");
    }
}

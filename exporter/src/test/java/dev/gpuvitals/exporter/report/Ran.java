package dev.gpuvitals.exporter.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.exporter.cli.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;

/** A command that has run in this process. */
record Ran(int exit, String out) {

    /** A {@link UsageException} comes back as exit 3, with its message for output. */
    static Ran command(Object command, Object... arguments) {
        StringWriter out = new StringWriter();
        int exit = new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(new StringWriter()))
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    assertThat(failure).isInstanceOf(UsageException.class);
                    out.write(failure.getMessage());
                    return 3;
                })
                .execute(Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Ran(exit, out.toString());
    }

    JsonNode json() throws IOException {
        return new ObjectMapper().readTree(out);
    }

    List<String> causes() throws IOException {
        return json().get("findings")
                .valueStream()
                .filter(finding -> finding.get("causedBy").isNull()
                        && !finding.get("severity").asText().equals("info"))
                .map(finding -> finding.get("reason").asText())
                .distinct()
                .toList();
    }
}

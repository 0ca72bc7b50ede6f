package dev.gpuvitals.health.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunbookTest {
    @Test
    void everyReasonAndAgentAlertHasAWholeSection() throws IOException {
        Map<String, String> sections = new HashMap<>();
        for (String section : Files.readString(TestServers.checkout().resolve("docs/runbook.md"))
                .split("\n## ", -1)) {
            sections.put(section.substring(0, section.indexOf('\n')), section);
        }
        List<String> names = Stream.concat(
                        Stream.of(Reason.values()).map(Reason::label), Stream.of("AgentAbsent", "AgentStale"))
                .toList();
        assertThat(names)
                .allSatisfy(name -> assertThat(sections.get(name))
                        .as(name)
                        .contains("**Means:**", "**Confirm:**", "**Fix:**", "**Clears:**"));
    }
}

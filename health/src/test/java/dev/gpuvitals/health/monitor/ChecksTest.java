package dev.gpuvitals.health.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChecksTest {
    @Test
    void eachCheckHasANameOfItsOwnThatTheManualLists() throws IOException {
        String manual = Files.readString(Path.of("../docs/health.md"));
        assertThat(Checks.names())
                .doesNotHaveDuplicates()
                .allSatisfy(name -> assertThat(manual).contains("| `" + name + "` |"));
    }
}

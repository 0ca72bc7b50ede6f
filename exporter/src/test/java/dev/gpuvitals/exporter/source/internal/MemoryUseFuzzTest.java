package dev.gpuvitals.exporter.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryUseFuzzTest extends FuzzSuite {
    private static final String STATUS = """
            Name:\tjava
            VmRSS:\t 900 kB
            RssAnon:\t  100 kB
            RssFile:\t 780 kB
            RssShmem:\t 20 kB
            VmData:\t 4000 kB
            VmSwap:\t 3 kB
            """;

    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(FuzzTarget.ofText(
                "process-status",
                text -> MemoryUse.parse(text)
                        .ifPresent(use -> assertThat(use.held()).isNotNegative()),
                STATUS));
    }

    @Test
    void mappedFilesAreNotHeld() {
        assertThat(MemoryUse.parse(STATUS)).contains(new MemoryUse(123 << 10));
        assertThat(MemoryUse.parse("Name:\tjava\nState:\tZ (zombie)\n")).isEmpty();
        assertThat(MemoryUse.of(ProcessHandle.current().pid()).orElseThrow().held())
                .isPositive();
    }
}

package dev.gpuvitals.exporter.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryBudgetFuzzTest extends FuzzSuite {

    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(FuzzTarget.ofText(
                "own-cgroup",
                text -> {
                    write(scratch, "proc/self/cgroup", text);
                    assertThat(MemoryBudget.under(scratch)).isPositive();
                },
                "4:cpu,memory:/a/b\n0::/../system.slice/gpu-vitals.service\n"));
    }

    @ParameterizedTest
    @CsvSource({
        "0::/, memory.max, 1073741824, 768",
        "0::/system.slice/gpu-vitals.service, system.slice/gpu-vitals.service/memory.max, 1073741824, 768",
        "0::/kubepods/pod/container, kubepods/pod/memory.max, 536870912, 320",
        "4:memory:/kubepods/pod/container, memory/memory.limit_in_bytes, 268435456, 160",
        "4:memory:/, memory/memory.limit_in_bytes, 9223372036854771712, 2048",
        "0::/a, a/memory.max, max, 2048",
        "0::/a, b/memory.max, 1073741824, 2048"
    })
    void theWorkerGetsTheLimitLessTheAgentsShare(String cgroup, String file, String limit, long mib, @TempDir Path root)
            throws IOException {
        write(root, "proc/self/cgroup", cgroup + "\n");
        write(root, "sys/fs/cgroup/" + file, limit + "\n");
        assertThat(MemoryBudget.under(root)).isEqualTo(mib);
    }

    private static void write(Path root, String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text);
    }
}

package dev.gpuvitals.exporter.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {

    @ParameterizedTest
    @CsvSource({
        "155, power.draw, 77.71 W, 78.20 W, 77.9, match",
        "155, power.draw, 70.00 W, 630.00 W, 400, match",
        "155, power.draw, 77.71 W, 78.20 W, 77710, MISMATCH",
        "155, power.draw, 77.71 W, 78.20 W, NaN, MISMATCH",
        "251, memory.free, 1001 MiB, 1001 MiB, 1000, match",
        "251, memory.free, 1001 MiB, 1001 MiB, 999, MISMATCH",
        "311, ecc.errors.uncorrected.volatile.total, 1, 1, 0, MISMATCH",
        "112, clocks_throttle_reasons.active, 0x0000000000000014, 0x0000000000000014, 20, match",
        "190, pstate, P8, P8, 8, match",
        "395, /remapped_rows/remapped_row_failure, Yes, Yes, 0, MISMATCH",
        "240, clocks_event_reasons_counters.sw_power_cap, 20 us, 30 us, 2.5E4, match",
        "5, /cuda_version, 12.4, 12.4, 12040, match",
        "50, name, H100, H100, H200, MISMATCH",
        "65, compute_mode, Novel, Novel, 0, not understood",
        "191, fan.speed, [N/A], [N/A], 30, nvidia-smi has no value",
        "140, temperature.memory, N/A, N/A, 0, nvidia-smi has no value",
        "150, temperature.gpu, 40, 40, , not served",
        "1004, none, 1, 1, 0.5, no counterpart"
    })
    void judgesOneValue(int id, String name, String before, String after, String served, String verdict)
            throws IOException {
        Field field = FieldCatalog.get(id);
        Comparison comparison = new Comparison(List.of(field), Counterpart.all());
        comparison.round(
                Map.of("a", Map.of(name, before)),
                Map.of("a", served == null ? Map.of() : Map.of(field.name(), served)),
                Map.of("a", Map.of(name, after)));

        Section section = comparison.section();
        assertThat(section.lines().get(1)).startsWith(field.name()).contains(verdict);
        assertThat(section.status() == Section.Status.OK)
                .as("only a run that compared something is well")
                .isEqualTo(verdict.equals("match"));
    }

    @Test
    void oneWrongGpuIsNamedAndABlipBetweenReadingsIsNot() throws IOException {
        Field field = FieldCatalog.get(150);
        Comparison comparison = new Comparison(List.of(field), Counterpart.all());
        Map<String, String> forty = Map.of("temperature.gpu", "40");
        Map<String, Map<String, String>> shown = Map.of("GPU-a", forty, "GPU-b", forty);
        for (String blip : List.of("60", "40", "60")) {
            comparison.round(
                    shown, Map.of("GPU-a", Map.of(field.name(), blip), "GPU-b", Map.of(field.name(), "77")), shown);
        }
        assertThat(comparison.section().lines().get(1)).containsSubsequence("MISMATCH", "1/2", "77", "40", "GPU-b");
    }

    @Test
    void everyRowOfTheTableIsAFieldThatCanBeServed() throws IOException {
        assertThat(Counterpart.all().keySet())
                .allMatch(id -> FieldCatalog.get(id).type() != Field.Type.BINARY);
    }
}

package dev.gpuvitals.exporter.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuvitals.exporter.sample.Entity;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceSelectionTest {
    private static final Entity.GpuInstance SLICE = new Entity.GpuInstance(7, gpu(1), 3, "1g.10gb");
    private static final Map<String, Entity> NODE = Map.ofEntries(
            Map.entry("g0", gpu(0)),
            Map.entry("g0l", new Entity.GpuLink(gpu(0), 0)),
            Map.entry("g1", gpu(1)),
            Map.entry("g1l", new Entity.GpuLink(gpu(1), 0)),
            Map.entry("gi7", SLICE),
            Map.entry("gi7c", new Entity.ComputeInstance(0, SLICE, 0, "")),
            Map.entry("s0", new Entity.NvSwitch(0)),
            Map.entry("s0l1", new Entity.SwitchLink(0, 1)),
            Map.entry("s1l1", new Entity.SwitchLink(1, 1)),
            Map.entry("c0", new Entity.Cpu(0, "")),
            Map.entry("c0k5", new Entity.CpuCore(0, 5)));

    static Entity.Gpu gpu(int id) {
        return new Entity.Gpu(id, "GPU-" + id, "00000000:0" + id + ":00.0", "H100", id);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-d=f|g|g0 g0l g1l gi7 gi7c",
                "-d=g|g|g0 g0l g1 g1l",
                "-d=g:1-3,9|g|g1 g1l",
                "-d=i|g|g1l gi7 gi7c",
                "-d=i:3|g|''",
                "-d=g:0+i:7|g|g0 g0l g1l gi7 gi7c",
                "-s=f|s|s0 s0l1 s1l1",
                "-s=g|s|s0",
                "-s=i:1|s|s0l1 s1l1",
                "-s=g:0+i|s|s0 s0l1",
                "-p=i:0-5|c|c0k5",
                "-p=g:0|c|c0"
            })
    void selects(String flag, String family, String expected) {
        DeviceSelection selection = Arguments.parse(new ServeOptions(), List.of(flag), Map.of())
                .series()
                .devices();

        assertThat(NODE.keySet().stream()
                        .filter(name -> name.startsWith(family))
                        .filter(name -> selection.includes(NODE.get(name), List.copyOf(NODE.values())))
                        .sorted()
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "x", "f:0", "f+g", "g+g", "g:", "g:1,", "g:-1", "g:1-", "g:99999999999", "g+"})
    void refusesBadSyntax(String text) {
        assertThatThrownBy(() -> Selector.parse(text)).hasMessageContaining("is not a selector");
    }

    @Test
    void namesTheIdsThatMatchNothing() {
        DeviceSelection selection = Arguments.parse(new ServeOptions(), List.of("-d=g:0-7,9+i:1-3,7", "-p=i"), Map.of())
                .series()
                .devices();
        assertThat(selection.warnings(List.of(gpu(1), SLICE)))
                .containsExactly(
                        "--devices: nothing that is sampled matches g:9, i:1-3",
                        "--cpu-devices: nothing that is sampled matches i");
    }

    @Provide
    Arbitrary<List<Integer>> ids() {
        return Arbitraries.integers().between(0, 20).list().ofMinSize(1).ofMaxSize(8);
    }

    @Property(seed = "5", tries = 100)
    void aListSelectsExactlyItsIds(@ForAll("ids") List<Integer> ids) {
        Selector selector =
                Selector.parse(ids.stream().map(String::valueOf).collect(Collectors.joining(",", "g:", "")));

        for (int id = 0; id <= 21; id++) {
            assertThat(selector.hasWhole(id)).isEqualTo(ids.contains(id));
        }
    }
}

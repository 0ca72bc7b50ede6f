package dev.gpuvitals.exporter.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HardwareFuzzTest extends FuzzSuite {
    private static final List<String> PROPERTIES = List.of("uuid", "power.draw", "pstate");
    private static final String CSV = "WARNING: infoROM is corrupted\nGPU-a, 71.50 W, P0\nGPU-b, [N/A], 0x1F\n";
    private static final String XML = """
            <?xml version="1.0" ?>
            <!DOCTYPE nvidia_smi_log SYSTEM "absent.dtd">
            <nvidia_smi_log><cuda_version>12.4</cuda_version>
            <gpu id="1"><mig_devices><bar1_memory_usage><total>1 MiB</total></bar1_memory_usage></mig_devices>
            <uuid>GPU-a</uuid><bar1_memory_usage><total>8 MiB</total></bar1_memory_usage></gpu>
            <gpu id="2"><uuid>GPU-b</uuid></gpu></nvidia_smi_log>
            WARNING: infoROM is corrupted
            """;
    private static final String PAGE = """
            # HELP DCGM_FI_A -
            DCGM_FI_A{gpu="0",UUID="GPU-a",DCGM_FI_B="x"} 4.5
            DCGM_FI_A{gpu="0",UUID="GPU-a",GPU_I_ID="1"} 9
            """;

    @Override
    protected List<FuzzTarget> targets(Path scratch) throws IOException {
        Collection<Counterpart> all = Counterpart.all().values();
        return List.of(
                FuzzTarget.ofText(
                        "nvidia-smi-csv",
                        text -> orRefused(() -> NvidiaSmi.parseCsv(PROPERTIES, text)
                                .values()
                                .forEach(gpu -> {
                                    assertThat(gpu).containsOnlyKeys(PROPERTIES);
                                    gpu.values()
                                            .forEach(value -> all.forEach(counterpart -> counterpart.number(value)));
                                })),
                        CSV),
                FuzzTarget.ofText("nvidia-smi-xml", text -> orRefused(() -> NvidiaSmi.parseXml(text)), XML),
                FuzzTarget.ofText(
                        "served-page",
                        text -> ServedPage.parse(text)
                                .values()
                                .forEach(gpu -> assertThat(gpu.keySet()).allMatch(name -> name.startsWith("DCGM_FI_"))),
                        PAGE));
    }

    @Test
    void eachGpuGetsItsOwnValuesAndNoneOfAnInstance() throws IOException {
        assertThat(NvidiaSmi.parseCsv(PROPERTIES, CSV).get("GPU-a")).containsEntry("power.draw", "71.50 W");
        Map<String, Map<String, String>> gpus = NvidiaSmi.parseXml(XML);
        assertThat(gpus.get("GPU-a")).containsEntry("/bar1_memory_usage/total", "8 MiB");
        assertThat(gpus.get("GPU-b"))
                .containsEntry("/cuda_version", "12.4")
                .doesNotContainKey("/bar1_memory_usage/total");
        assertThat(ServedPage.parse(PAGE)).isEqualTo(Map.of("GPU-a", Map.of("DCGM_FI_A", "4.5", "DCGM_FI_B", "x")));
    }

    @Test
    void whatIsNoAnswerIsRefused() {
        assertThatIOException().isThrownBy(() -> NvidiaSmi.parseCsv(PROPERTIES, "No devices were found\n"));
        assertThatIOException().isThrownBy(() -> NvidiaSmi.parseCsv(PROPERTIES, "GPU-a, 1\n"));
        assertThatIOException().isThrownBy(() -> NvidiaSmi.parseXml(XML.substring(0, 200)));
    }

    @Test
    void anyLabelIsReadBack() {
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(12), 0, 8).forEach(at -> text.append("\"\\,}{= a".charAt(at)));
            String escaped = text.toString().replace("\\", "\\\\").replace("\"", "\\\"");
            assertThat(ServedPage.parse("DCGM_FI_A{DCGM_FI_B=\"" + escaped + "\",UUID=\"u\"} 1")
                            .get("u"))
                    .containsEntry("DCGM_FI_B", text.toString());
        }
    }

    private static void orRefused(Parse parse) {
        try {
            parse.run();
        } catch (IOException refused) {
            assertThat(refused).hasMessageContaining("nvidia-smi");
        }
    }

    private interface Parse {
        void run() throws IOException;
    }
}

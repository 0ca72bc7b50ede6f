package dev.gpuvitals.benchmarks.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.runtime.RealContainerd;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A healthy node at work: the GPUs of NVIDIA's mock under load, on a host with rails and a real containerd. */
final class MockNode implements AutoCloseable {
    private static final int PCI_FUNCTIONS = 400;

    /** Readings that never change would be cheaper to serve, and an idle GPU cheaper to sample. */
    private static final String BUSY = """
            dynamic_metrics:
              seed: 1
              temperature: {base_c: 62, variance_c: 3}
              power: {base_mw: 560000, variance_mw: 90000}
              utilization: {pattern: busy, gpu_min: 0, gpu_max: 100, memory_min: 0, memory_max: 80}
            processes:
              - {pid: 4242, type: C, name: python, used_memory_mib: 60000, sm_util: 90, mem_util: 60}
            clocks_throttle_reasons: {gpu_idle: false}
            """;

    final Path root;
    final LargeNode files;

    /** What a program needs in its environment to find these GPUs. */
    final Map<String, String> variables;

    private final RealContainerd containerd;

    /** {@code libraries} holds libdcgm, the mock, and a profile with eight GPUs as {@code config.yaml}. */
    MockNode(Path folder, Path libraries) throws IOException {
        YAMLMapper yaml = new YAMLMapper();
        JsonNode profile = yaml.readTree(libraries.resolve("config.yaml").toFile());
        profile.withObjectProperty("device_defaults").setAll((ObjectNode) yaml.readTree(BUSY));
        Path config = folder.resolve("mock.yaml");
        yaml.writeValue(config.toFile(), profile);
        variables = Map.of("LD_LIBRARY_PATH", libraries.toString(), "MOCK_NVML_CONFIG", config.toString());

        List<PciAddress> gpus = profile.path("devices").findValuesAsText("bus_id").stream()
                .map(id -> PciAddress.parse(id).orElseThrow())
                .toList();
        root = folder.resolve("host");
        files = new LargeNode(root, gpus, profile.at("/system/driver_version").asText(), PCI_FUNCTIONS);
        containerd = RealContainerd.under(root);
        containerd.start();
    }

    @Override
    public void close() throws IOException {
        containerd.close();
    }
}

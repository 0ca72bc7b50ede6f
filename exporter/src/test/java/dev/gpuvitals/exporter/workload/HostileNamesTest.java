package dev.gpuvitals.exporter.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.health.kube.KubeConnection;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class HostileNamesTest {
    private static final List<String> BASE =
            List.of(("gpu UUID uuid pci_bus_id device modelName Hostname hostname GPU_I_ID"
                            + " GPU_I_PROFILE GPU_CI_ID nvlink gpu_uuid model_name err_code err_msg xid clock_event"
                            + " window_size_in_ms health_watch peer_gpu link_status DCGM_FI_DRIVER_VERSION dcgm_name __name__")
                    .split(" "));

    @Property(seed = "1", tries = 200)
    void noPodLabelOrJobMakesAnInvalidOrRepeatedSeries(
            @ForAll("labels") Map<String, String> labels, @ForAll("lines") List<String> jobs) throws IOException {
        Path root = Files.createTempDirectory("hostile");
        Scene scene = new Scene(root, "labels", "uid", "virtual");
        for (String pod : List.of("a", "b")) {
            scene.give(pod, "GPU-aaaa::0");
            scene.give(pod, "GPU-aaaa::0");
            scene.pods.add(new KubeConnection.Pod("ml", pod, "u", labels));
        }
        Path file = scene.write("jobs/0", String.join("\n", jobs));
        List<SortedMap<String, String>> sets = scene.map().labelSets(Scene.FIRST);
        for (Path made : List.of(file, file.getParent(), root)) {
            Files.delete(made);
        }

        assertThat(sets.stream().map(Labels::new)).isNotEmpty().doesNotHaveDuplicates();
        assertThat(sets).allSatisfy(set -> {
            assertThat(set.keySet())
                    .doesNotContainAnyElementsOf(BASE)
                    .allMatch(name -> name.matches("(?!__)[A-Za-z_][A-Za-z0-9_]*"));
            assertThat(set)
                    .containsEntry("namespace", "ml")
                    .containsEntry("vgpu", "0")
                    .doesNotContainEntry("hpc_job", "");
            assertThat(set).hasSize(5 + labels.size() + (set.containsKey("hpc_job") ? 1 : 0));
        });
    }

    @Property(seed = "2", tries = 2000)
    void aDamagedReplyIsReadOrRefused(@ForAll int position, @ForAll byte value, @ForAll boolean cut) {
        byte[] reply = FakeKubelet.pod(
                "a", FakeKubelet.devices("nvidia.com/gpu", "GPU-aaaa"), FakeKubelet.claim("gpu.nvidia.com"));
        int at = Math.floorMod(position, reply.length);
        reply[at] = value;
        try {
            assertThat(new ReplyReader(List.of()).parse(new ByteArrayInputStream(reply, 0, cut ? at : reply.length)))
                    .hasSizeLessThan(3);
        } catch (IOException refused) {
            assertThat(refused).message().isNotBlank();
        }
    }

    @Provide
    Arbitrary<Map<String, String>> labels() {
        Arbitrary<String> keys = Arbitraries.oneOf(
                Arbitraries.of(BASE),
                Arbitraries.of(BASE).map(name -> name.replace('_', '.')),
                Arbitraries.of(BASE).map(name -> "pod.label/" + name),
                Arbitraries.of("namespace", "vgpu", "hpc-job", "pod_uid", "a_conflict1"),
                Arbitraries.strings().withChars("a1_./-").ofMaxLength(3),
                text());
        return Arbitraries.maps(keys, text()).ofMaxSize(20);
    }

    @Provide
    Arbitrary<List<String>> lines() {
        return text().list().ofMaxSize(8);
    }

    private static Arbitrary<String> text() {
        return Arbitraries.strings()
                .withChars("a \"\\\n\r\t\0{}=,é\uD800\uDC00\uFEFF")
                .ofMaxLength(5);
    }
}

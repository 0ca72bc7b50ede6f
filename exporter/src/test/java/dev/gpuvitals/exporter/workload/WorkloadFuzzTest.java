package dev.gpuvitals.exporter.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

class WorkloadFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(
                new FuzzTarget(
                        "kubelet-reply",
                        List.of(FakeKubelet.pod(
                                "a",
                                FakeKubelet.devices(
                                        "nvidia.com/gpu", "GPU-aaaa::1", "MIG-GPU-cccc/1/0", "nvidia0/vgpu2"),
                                FakeKubelet.claim("gpu.nvidia.com"))),
                        reply -> map(scratch, reply)),
                FuzzTarget.ofText(
                        "jobs-and-cgroups",
                        text -> trace(scratch, text),
                        "12\r\n13 \"a\"\n",
                        "0::/kubepods-pod00000007_5c1d_4e7a_9b20_3f6a8d4c1e57.slice/cri-" + "a".repeat(64) + ".scope\n",
                        "0::/slurm/job_12/step_0\n"));
    }

    private static void map(Path root, byte[] reply) {
        Scene scene = new Scene(root, "virtual", "dra");
        try {
            scene.allocations.addAll(new ReplyReader(List.of()).parse(new ByteArrayInputStream(reply)));
        } catch (UncheckedIOException refused) {
            return;
        }
        assertDistinct(scene.map());
    }

    private static void trace(Path root, String text) throws IOException {
        Scene scene = new Scene(root);
        scene.write("jobs/0", text);
        scene.write("proc/7/cgroup", text);
        assertDistinct(scene.map());
        assertThat(scene.usage(new SourceEvent.ProcessUse(0, -1, 7, 100, 50)).stream()
                        .mapToLong(PodUse::memoryBytes)
                        .sum())
                .isLessThanOrEqualTo(100);
    }

    private static void assertDistinct(WorkloadMap map) {
        Scene.ENTITIES.forEach(entity -> assertThat(map.labelSets(entity)).doesNotHaveDuplicates());
    }
}

package dev.gpuvitals.exporter.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

class WorkloadFuzzTest extends FuzzSuite {
    private static final String LIST = FakeDocker.list("a", "b");
    private static final String INSPECT = FakeDocker.inspect(
            "[{\"Driver\":\"\",\"Count\":0,\"DeviceIDs\":[\"1\",\"nvidia.com/gpu=all\"],\"Capabilities\":[[\"gpu\"]]}]",
            "NVIDIA_VISIBLE_DEVICES=0,MIG-GPU-cccc/1/0");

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
                new FuzzTarget(
                        "docker-reply",
                        Stream.of(FakeDocker.ok(LIST), FakeDocker.status(404), "HTTP/1.0 200 OK\r\n\r\n" + INSPECT)
                                .map(seed -> seed.getBytes(UTF_8))
                                .toList(),
                        reply -> receive(scratch, reply)),
                new FuzzTarget(
                        "docker-json",
                        List.of(LIST.getBytes(UTF_8), INSPECT.getBytes(UTF_8)),
                        body -> mapContainers(scratch, body)),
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
        } catch (IOException refused) {
            return;
        }
        assertDistinct(scene.map());
    }

    private static void receive(Path root, byte[] bytes) {
        try {
            mapContainers(
                    root, HttpReplyReader.read(new ByteArrayInputStream(bytes)).body());
        } catch (IOException refused) {
            assertThat(refused).hasMessageStartingWith("the reply is ");
        }
    }

    private static void mapContainers(Path root, byte[] body) {
        Scene scene = new Scene(root, "containers", "no-kubelet");
        try {
            if (body.length > 0 && body[0] == '[') {
                ContainerList.names(body).values().forEach(name -> scene.run(name, "all"));
            } else {
                scene.run("a", GpuGrant.gpus(body).toArray(String[]::new));
            }
        } catch (IOException refused) {
            assertThat(refused).hasMessageNotContaining("hunter2");
        }
        assertThat(scene.containers).noneMatch(container -> container.name().isEmpty());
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

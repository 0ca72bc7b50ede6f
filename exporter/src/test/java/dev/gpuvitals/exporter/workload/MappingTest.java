package dev.gpuvitals.exporter.workload;

import static dev.gpuvitals.exporter.workload.Scene.FIRST;
import static dev.gpuvitals.exporter.workload.Scene.LEFT;
import static dev.gpuvitals.exporter.workload.Scene.LEFT_COMPUTE;
import static dev.gpuvitals.exporter.workload.Scene.RIGHT;
import static dev.gpuvitals.exporter.workload.Scene.SECOND;
import static dev.gpuvitals.exporter.workload.Scene.SPLIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.health.kube.KubeConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappingTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "GPU-aaaa, 0",
        "GPU-bbbb::12, 1",
        "nvidia1, 0",
        "nvidia0/vgpu3, 1",
        "MIG-1111, 3",
        "MIG-1111::7, 3",
        "MIG-GPU-cccc/1/0, 3",
        "MIG-GPU-cccc/2/0::1, 4",
        "nvidia2/gi2, 4",
        "nvidia2/gi1/vgpu0, 3"
    })
    void matchesEveryFormOfDeviceId(String id, int position) {
        Scene scene = new Scene(root);
        scene.give("train", id);

        WorkloadMap map = scene.map();

        Entity device = Scene.ENTITIES.get(position);
        assertThat(Stream.<Entity>of(FIRST, SECOND, SPLIT, LEFT, RIGHT)
                        .filter(e -> !map.labelSets(e).isEmpty()))
                .containsExactly(device);
        assertThat(map.labelSets(device)).containsExactly(labels("train"));
        assertThat(map.holders(device.board().orElseThrow()))
                .extracting(Holder::name)
                .containsExactly("ml/train");
        assertThat(scene.status().unmatched()).isEmpty();
    }

    @Test
    void linksAndComputeInstancesFollowWhatTheyArePartOf() {
        Scene scene = new Scene(root);
        scene.give("whole", "GPU-aaaa");
        scene.give("slice", "nvidia2/gi1");

        assertThat(scene.map().labelSets(new Entity.GpuLink(FIRST, 3))).containsExactly(labels("whole"));
        assertThat(scene.map().labelSets(LEFT_COMPUTE)).containsExactly(labels("slice"));
        assertThat(scene.map().labelSets(new Entity.NvSwitch(0))).isEmpty();
    }

    @Test
    void reportsWhatMatchesNoDevice() throws IOException {
        Scene scene = new Scene(root);
        scene.give("a", "GPU-ffff");
        scene.give("b", "MIG-GPU-cccc/9/0");
        scene.give("c", "main", new Allocation.Claim("ml", "claim", "node", "gpu-0"));
        scene.write("jobs/7", "12");

        assertThat(scene.map()).isEqualTo(WorkloadMap.EMPTY);
        assertThat(scene.status().unmatched())
                .containsExactly(
                        "DRA device node/gpu-0 (needs --kubernetes-enable-dra)",
                        "GPU-ffff",
                        "MIG-GPU-cccc/9/0",
                        "job file 7");
    }

    @Test
    void aSharedGpuHasOneSetOfLabelsWhateverOrderTheKubeletLists() {
        Scene scene = new Scene(root);
        scene.give("a", "GPU-aaaa::0");
        scene.give("b", "GPU-aaaa::1");
        scene.give("b", "GPU-aaaa::2");
        WorkloadMap map = scene.map();
        Collections.reverse(scene.allocations);

        assertThat(scene.map()).isSameAs(map);
        assertThat(map.labelSets(FIRST)).containsExactly(labels("b"));
        assertThat(map.holders(FIRST)).extracting(Holder::pod).containsExactly("a", "b");
    }

    @Test
    void virtualModeHasASetForEachShareAndJob() throws IOException {
        Scene scene = new Scene(root, "virtual");
        scene.give("a", "GPU-aaaa::0");
        scene.give("b", "nvidia1/vgpu4");
        scene.write("jobs/0", "7\n8\n");

        assertThat(scene.map().labelSets(FIRST))
                .extracting(set -> set.get("pod") + " " + set.get("vgpu") + " " + set.get("hpc_job"))
                .containsExactly("a 0 7", "a 0 8", "b 4 7", "b 4 8");
    }

    @Test
    void setsAreLimitedButHoldersAreNot() {
        Scene scene = new Scene(root, "virtual");
        IntStream.range(0, 200).forEach(i -> scene.give("p" + i, "GPU-aaaa::" + i));

        assertThat(scene.map().labelSets(FIRST)).hasSize(Holdings.MAX_LABEL_SETS);
        assertThat(scene.map().holders(FIRST)).hasSize(200);
    }

    @Test
    void usesTheOldNames() {
        Scene scene = new Scene(root, "old");
        scene.give("a", "GPU-aaaa");

        assertThat(scene.map().labelSets(FIRST).get(0))
                .isEqualTo(Map.of("container_name", "main", "pod_namespace", "ml", "pod_name", "a"));
    }

    @Test
    void findsClaimedDevicesInResourceSlices() {
        Scene scene = new Scene(root, "dra");
        scene.devices.add(new KubeConnection.Device("gpu.nvidia.com", "node", "gpu-0", Map.of("uuid", "GPU-aaaa")));
        scene.devices.add(new KubeConnection.Device("other.example", "node", "gpu-0", Map.of("uuid", "GPU-bbbb")));
        scene.devices.add(new KubeConnection.Device("gpu.nvidia.com", "node", "gpu-2-mig", Map.of("uuid", "MIG-1111")));
        scene.give("a", "main", new Allocation.Claim("ml", "shared", "node", "gpu-0"));
        scene.give("b", "main", new Allocation.Claim("ml", "shared", "node", "gpu-0"));
        scene.give("c", "main", new Allocation.Claim("ml", "slice", "node", "gpu-2-mig"));

        WorkloadMap map = scene.map();

        assertThat(map.labelSets(FIRST)).extracting(set -> set.get("pod")).containsExactly("a", "b");
        assertThat(map.labelSets(LEFT).get(0))
                .hasToString("{container=main, dra_claim_name=slice, dra_claim_namespace=ml, dra_device_name=gpu-2-mig,"
                        + " dra_driver_name=gpu.nvidia.com, dra_mig_device_uuid=MIG-1111, dra_mig_profile=3g.40gb,"
                        + " dra_pool_name=node, namespace=ml, pod=c}");
    }

    @Test
    void podLabelsAreRenamedWhereTheyWouldClash() {
        Scene scene = new Scene(root, "labels", "uid");
        scene.give("a", "GPU-aaaa");
        scene.pods.add(new KubeConnection.Pod(
                "ml", "a", "u1", Map.of("a.b", "1", "a/b", "2", "gpu", "3", "instance", "4", "9x", "5", "pod", "6")));

        assertThat(scene.map().labelSets(FIRST).get(0))
                .hasToString("{a_b=1, a_b_conflict1=2, container=main, namespace=ml, pod=a, pod_label_9x=5,"
                        + " pod_label_gpu=3, pod_label_instance=4, pod_label_pod=6, pod_uid=u1}");
    }

    @Test
    void theAllowlistIsSoughtInTheOriginalKey() {
        Scene scene = new Scene(root, "labels", "allowlist");
        scene.give("a", "GPU-aaaa");
        scene.pods.add(
                new KubeConnection.Pod("ml", "a", "u1", Map.of("app.io/name", "x", "app_id", "y", "teams", "z")));

        assertThat(scene.map().labelSets(FIRST).get(0))
                .containsOnlyKeys("container", "namespace", "pod", "app_io_name", "teams");
    }

    @Test
    void asksTheApiServerOnlyForNewsAndOutlivesIt() {
        Scene scene = new Scene(root, "labels");
        scene.give("a", "GPU-aaaa");
        scene.pods.add(new KubeConnection.Pod("ml", "a", "u1", Map.of("team", "x")));
        IntStream.range(0, 20).forEach(i -> scene.map());
        assertThat(scene.podLists).isEqualTo(1);

        scene.apiDown = true;
        scene.give("b", "GPU-bbbb");
        scene.pods.add(new KubeConnection.Pod("ml", "b", "u2", Map.of("team", "y")));
        scene.map();
        WorkloadMap during = scene.map();
        assertThat(scene.podLists).isEqualTo(2);
        assertThat(during.labelSets(FIRST).get(0)).containsEntry("team", "x");
        assertThat(during.labelSets(SECOND)).containsExactly(labels("b"));
        assertThat(scene.status().error()).contains("cannot list this node's pods: connection refused");

        scene.apiDown = false;
        scene.now = scene.now.plus(PodCatalog.RETRY);
        assertThat(scene.map().labelSets(SECOND).get(0)).containsEntry("team", "y");
        assertThat(scene.status().error()).isEmpty();
    }

    @Test
    void withoutAnAccountTheUidComesFromTheNewestLogFolder() throws IOException {
        Scene scene = new Scene(root, "uid", "no-account");
        scene.give("a", "GPU-aaaa");
        scene.write("var/log/pods/ml_a_new/main/0.log", "");
        scene.write("var/log/pods/ml_a_old/main/0.log", "");
        Files.setLastModifiedTime(root.resolve("var/log/pods/ml_a_old"), FileTime.fromMillis(0));

        assertThat(scene.map().labelSets(FIRST).get(0)).containsEntry("pod_uid", "new");
        assertThat(scene.status().error()).isEmpty();
    }

    @Test
    void keepsTheLastGoodMappingAndItsAge() {
        Scene scene = new Scene(root);
        scene.give("a", "GPU-aaaa");
        WorkloadMap good = scene.map();
        Instant then = scene.now;
        scene.kubeletDown = true;

        assertThat(scene.map()).isSameAs(good);
        assertThat(scene.status())
                .isEqualTo(new WorkloadStatus(Optional.of(then), List.of(), Optional.of("connection refused")));
    }

    private static SortedMap<String, String> labels(String pod) {
        return new TreeMap<>(Map.of("container", "main", "namespace", "ml", "pod", pod));
    }
}

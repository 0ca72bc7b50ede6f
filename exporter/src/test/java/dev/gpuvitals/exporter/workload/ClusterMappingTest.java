package dev.gpuvitals.exporter.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.kube.KubeAccess;
import dev.gpuvitals.health.kube.KubeConnection;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.KubeCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterMappingTest {
    private static final String OBJECTS = """
            ---
            {apiVersion: v1, kind: Namespace, metadata: {name: ml}}
            ---
            {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: ml}}
            ---
            {apiVersion: v1, kind: Pod, metadata: {name: train, namespace: ml, labels: {example.com/team: vision}},
             spec: {nodeName: NODE, containers: [{name: main, image: i}]}}
            ---
            {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: NODE},
             spec: {driver: gpu.nvidia.com, nodeName: NODE, pool: {name: node, generation: 1, resourceSliceCount: 1},
              devices: [{name: gpu-0, attributes: {uuid: {string: GPU-bbbb}}}]}}
            """;

    @TempDir
    Path root;

    @Test
    @SuppressWarnings("try") // The kubelet only has to run.
    void joinsAClaimFromTheKubeletWithARealApiServersPodAndSlice() throws IOException {
        KubeCluster cluster = KubeCluster.shared();
        String node = cluster.newNode();
        Path objects = Files.writeString(root.resolve("objects.yaml"), OBJECTS.replace("NODE", node));
        cluster.kubectl("create", "--validate=false", "-f", objects).orFail();
        String uid = cluster.admin()
                .pods()
                .inNamespace("ml")
                .withName("train")
                .get()
                .getMetadata()
                .getUid();

        try (KubeConnection account = KubeAccess.find(Optional.of(cluster.adminKubeconfig()), Map.of())
                        .orElseThrow();
                FakeKubelet kubelet = new FakeKubelet(
                        root.resolve(Scene.SOCKET.substring(1)),
                        FakeKubelet.pod("train", FakeKubelet.claim("gpu.nvidia.com")));
                WorkloadTracker tracker = WorkloadTracker.of(
                        Scene.settings("dra", "labels", "uid"), new HostRoot(root), Optional.of(account), node)) {
            await().until(() ->
                    !account.pods(node).isEmpty() && !account.devices(node).isEmpty());
            tracker.entities(Scene.ENTITIES);
            tracker.start();

            await().atMost(ChildProcess.PATIENCE).until(() -> !tracker.current().equals(WorkloadMap.EMPTY));

            assertThat(tracker.current().labelSets(Scene.SECOND).get(0))
                    .containsAllEntriesOf(Map.of(
                            "pod",
                            "train",
                            "pod_uid",
                            uid,
                            "example_com_team",
                            "vision",
                            "dra_claim_name",
                            "my-claim"));
        }
    }
}

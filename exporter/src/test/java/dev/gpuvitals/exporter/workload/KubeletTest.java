package dev.gpuvitals.exporter.workload;

import static dev.gpuvitals.exporter.workload.FakeKubelet.claim;
import static dev.gpuvitals.exporter.workload.FakeKubelet.devices;
import static dev.gpuvitals.exporter.workload.FakeKubelet.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeletTest {
    private static final byte[] TRAINER = pod("train", devices("nvidia.com/gpu", "GPU-aaaa"));

    @TempDir
    Path root;

    private KubeletClient client;
    private FakeKubelet kubelet;

    @BeforeEach
    void prepare() {
        client = new KubeletClient(new HostRoot(root), Scene.settings());
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        if (kubelet != null) {
            kubelet.close();
        }
    }

    @Test
    void readsGpusUnderEveryResourceNameAndNothingElse() throws IOException {
        serve(
                pod("plain"),
                pod(
                        "a",
                        devices("nvidia.com/gpu", "nvidia0", "nvidia1"),
                        devices("nvidia.com/hostdev", "0000:3b:00.2")),
                pod(
                        "b",
                        devices("nvidia.com/gpu.shared", "GPU-aaaa::1"),
                        devices("nvidia.com/mig-1g.10gb", "MIG-1111")),
                pod("c", devices("example.com/accelerator", "GPU-bbbb"), devices("example.com/other", "GPU-cccc")),
                pod("d", claim("gpu.nvidia.com"), claim("compute-domain.nvidia.com")));

        assertThat(client.read())
                .containsExactly(
                        held("a", "nvidia0"),
                        held("a", "nvidia1"),
                        held("b", "GPU-aaaa::1"),
                        held("b", "MIG-1111"),
                        held("c", "GPU-bbbb"),
                        new Allocation(
                                new Allocation.Container("ml", "d", "main"),
                                new Allocation.Claim("ml", "my-claim", "node", "gpu-0")));
    }

    @Test
    void readsAReplyOfSixMegabytes() throws IOException {
        byte[] big = pod(
                "big",
                devices(
                        "example.com/memory",
                        IntStream.range(0, 400_000)
                                .mapToObj(i -> "mebibyte-" + i)
                                .toArray(String[]::new)));
        serve(big, TRAINER);

        assertThat(big.length).isGreaterThan(6_000_000);
        assertThat(client.read()).containsExactly(held("train", "GPU-aaaa"));
    }

    @Test
    void refusesAReplyPastTheLimit() throws IOException {
        serve(pod("big", devices("example.com/memory", "x".repeat(KubeletClient.MAX_REPLY_BYTES))));

        assertThatThrownBy(client::read).hasMessageContainingAll(Scene.SOCKET, "exceeds maximum size");
    }

    @Test
    void refusesTooManyAllocations() throws IOException {
        serve(pod(
                "big",
                devices(
                        "nvidia.com/gpu",
                        Collections.nCopies(ReplyReader.MAX_ALLOCATIONS + 1, "GPU-aaaa")
                                .toArray(String[]::new))));

        assertThatThrownBy(client::read).hasMessage(Scene.SOCKET + ": more than the limit of 16384 GPU allocations");
    }

    @Test
    void followsAKubeletThatComesLateAndRestarts() throws IOException {
        assertThatThrownBy(client::read).hasMessageContaining("no such socket");
        serve(TRAINER);
        assertThat(client.read()).containsExactly(held("train", "GPU-aaaa"));

        kubelet.close();
        assertThatThrownBy(client::read).isInstanceOf(IOException.class).hasMessageStartingWith(Scene.SOCKET);

        serve(pod("next", devices("nvidia.com/gpu", "GPU-aaaa")));
        assertThat(client.read()).containsExactly(held("next", "GPU-aaaa"));
    }

    @Test
    void theTrackerMapsOnItsOwnThread() throws IOException {
        serve(TRAINER);
        try (WorkloadTracker tracker =
                WorkloadTracker.of(Scene.settings(), new HostRoot(root), Optional.empty(), "node")) {
            tracker.start();
            tracker.entities(Scene.ENTITIES);

            await().untilAsserted(() -> assertThat(tracker.current().holders(Scene.FIRST))
                    .extracting(Holder::name)
                    .containsExactly("ml/train"));
        }
        await().until(() -> !trackerRuns());
    }

    @Test
    void aTrackerWithNothingToMapHasNoThread() {
        await().until(() -> !trackerRuns());
        try (WorkloadTracker tracker =
                WorkloadTracker.of(Scene.settings("off"), new HostRoot(root), Optional.empty(), "node")) {
            tracker.start();

            assertThat(trackerRuns()).isFalse();
            assertThat(tracker.wantsProcesses()).isFalse();
            assertThat(tracker.current()).isSameAs(WorkloadMap.EMPTY);
        }
    }

    private void serve(byte[]... pods) throws IOException {
        kubelet = new FakeKubelet(root.resolve(Scene.SOCKET.substring(1)), pods);
    }

    private static boolean trackerRuns() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().equals("workloads"));
    }

    private static Allocation held(String pod, String id) {
        return new Allocation(new Allocation.Container("ml", pod, "main"), new Allocation.PluginDevice(id));
    }
}

package dev.gpuvitals.exporter.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.control.DriverLease;
import dev.gpuvitals.exporter.control.FakeDriver;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.Witness;
import dev.gpuvitals.health.operator.DriverHandover;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class HandoverWatchTest implements ClusterFacts, Witness {
    private final Map<String, String> labels = new ConcurrentHashMap<>();
    private final CountDownLatch blocked = new CountDownLatch(1);
    private final FakeDriver driver = new FakeDriver();
    private long nanos;

    @Test
    @Timeout(60)
    void aHostFileThatBlocksHidesNoLabelAndProlongsNoPause(@TempDir Path root) throws InterruptedException {
        DriverLease lease = new DriverLease(driver, Optional.empty(), Clock.systemUTC(), () -> nanos);
        try (HandoverWatch watch = new HandoverWatch(
                new DriverHandover(Duration.ZERO), new HostRoot(root, this), this, lease, new Runner())) {
            blocked.await();

            labels.put("nvidia.com/gpu.deploy.client", "paused-for-driver-upgrade");
            watch.tick();
            assertThat(driver.held).isFalse();

            lease.pause(Duration.ofMinutes(1));
            labels.clear();
            nanos += Duration.ofMinutes(1).toNanos();
            while (!driver.held) {
                watch.watchFiles();
                Thread.sleep(1);
            }
        }
    }

    @Test
    @Timeout(60)
    void theFirstLookComesBeforeTheSourceAndCannotBlockTheStart(@TempDir Path root) {
        labels.put("nvidia.com/gpu.workload.config", "vm-vgpu");
        DriverLease lease = new DriverLease(driver, Optional.empty(), Clock.systemUTC(), () -> nanos);
        try (HandoverWatch watch = new HandoverWatch(
                new DriverHandover(Duration.ZERO), new HostRoot(root, this), this, lease, new Runner())) {
            watch.awaitFirstLook();
            assertThat(driver.held).isFalse();
        }
    }

    @Override
    public void asked(String path) throws InterruptedIOException {
        blocked.countDown();
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException closed) {
            throw new InterruptedIOException();
        }
    }

    @Override
    public Map<String, String> nodeLabels() {
        return labels;
    }

    @Override
    public Optional<String> latestWarning(String namespace, String pod) {
        return Optional.empty();
    }
}

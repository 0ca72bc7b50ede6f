package dev.gpuvitals.exporter.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.Samples;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SampleRingTest {
    private final List<Long> seen = new CopyOnWriteArrayList<>();

    @Test
    void aStuckConsumerCostsCountedSamplesAndNeverBlocksTheProducer() {
        Semaphore gate = new Semaphore(0);
        BatchConsumer stuck = (inventory, batch, nanos) -> gate.acquireUninterruptibly();
        try (SampleRing ring =
                new SampleRing(4, Map.of("stuck", stuck, "quick", (i, batch, n) -> seen.add(batch.bits(0))))) {
            for (long value = 0; value < 10; value++) {
                ring.publish(Inventory.EMPTY, Samples.whole(0, 1, value), 0);
            }
            assertThat(ring.samplesAccepted()).isEqualTo(4);
            assertThat(ring.samplesDropped()).isEqualTo(6);

            gate.release(100);
            await().until(() -> ring.backlog() == 0);
            ring.publish(Inventory.EMPTY, Samples.whole(0, 1, 99), 0);
            await().untilAsserted(() -> assertThat(seen).containsExactly(0L, 1L, 2L, 3L, 99L));
        }
    }

    @Test
    void aBatchIsNeverRecycledBeforeItIsRead() {
        AtomicLong read = new AtomicLong();
        BatchConsumer checker = (inventory, batch, nanos) -> read.addAndGet(batch.bits(0) == nanos ? 1 : 1L << 32);
        try (SampleRing ring = new SampleRing(8, Map.of("checker", checker, "idle", (inventory, batch, nanos) -> {}))) {
            for (long value = 0; ring.samplesAccepted() < 2000; value++) {
                ring.publish(Inventory.EMPTY, Samples.whole(0, 1, value), value);
            }
            await().until(() -> ring.backlog() == 0);
            assertThat(read).hasValue(2000);
        }
    }

    @Test
    void aConsumerThatThrowsGoesOn() {
        try (SampleRing ring =
                new SampleRing(4, Map.of("odd", (inventory, batch, nanos) -> seen.add(6 / batch.bits(0))))) {
            ring.publish(Inventory.EMPTY, Samples.whole(0, 1, 0), 0);
            ring.publish(Inventory.EMPTY, Samples.whole(0, 1, 2), 0);
            await().untilAsserted(() -> assertThat(seen).containsExactly(3L));
        }
    }
}

package dev.gpuvitals.exporter.ring;

import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;

/** Takes every batch, in order, on a thread of its own. It allocates nothing for a series that it has seen before. */
@FunctionalInterface
public interface BatchConsumer {

    /**
     * Reads a batch, which it must not keep.
     *
     * @param inventory holds every entity that the batch names
     * @param nanos when the batch arrived, on the monotonic clock
     */
    void accept(Inventory inventory, SampleBatch batch, long nanos);
}

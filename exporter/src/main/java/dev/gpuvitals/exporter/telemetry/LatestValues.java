package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.ring.BatchConsumer;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;

/** Keeps the regular lane's last samples. The ring's thread writes; readers take a copy, so none holds it up. */
public final class LatestValues implements BatchConsumer {
    private final ValueTable table = new ValueTable();
    private long version;

    @Override
    public void accept(Inventory inventory, SampleBatch batch, long nanos) {
        if (!batch.isFast()) {
            synchronized (this) {
                table.put(inventory, batch, nanos);
                version++;
            }
        }
    }

    /** Changes whenever a value may have. */
    public synchronized long version() {
        return version;
    }

    synchronized void copyInto(ValueTable copy) {
        copy.copyFrom(table);
    }
}

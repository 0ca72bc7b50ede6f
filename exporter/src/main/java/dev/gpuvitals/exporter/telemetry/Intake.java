package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.ring.BatchConsumer;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Where a source delivers. Samples go on to the ring; events go round it, so that overload never drops a fault. */
public final class Intake implements SampleSink {
    private final BatchConsumer ring;
    private final LongSupplier nanoClock;
    private final List<Consumer<SourceEvent>> listeners = new CopyOnWriteArrayList<>();
    private volatile SourceView view;

    public Intake(SourceKind source, BatchConsumer ring, LongSupplier nanoClock) {
        this.ring = ring;
        this.nanoClock = nanoClock;
        this.view = SourceView.starting(source, nanoClock.getAsLong());
    }

    /** The listener runs on the source's thread, after the view has changed, and must not block. */
    public void addListener(Consumer<SourceEvent> listener) {
        listeners.add(listener);
    }

    public SourceView view() {
        return view;
    }

    @Override
    public void samples(SampleBatch batch) {
        Inventory inventory = view.inventory();
        // The fast lane has a thread of its own, so one of its batches can trail a rediscovery.
        for (int i = 0; i < batch.size(); i++) {
            if (batch.entity(i) >= inventory.size()) {
                return;
            }
        }
        ring.accept(inventory, batch, nanoClock.getAsLong() - batch.heldNanos());
    }

    @Override
    public void event(SourceEvent event) {
        synchronized (this) {
            view = view.after(event, nanoClock.getAsLong());
        }
        listeners.forEach(listener -> listener.accept(event));
    }
}

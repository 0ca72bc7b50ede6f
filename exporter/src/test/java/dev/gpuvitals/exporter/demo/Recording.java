package dev.gpuvitals.exporter.demo;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.ArrayList;
import java.util.List;

/** A sink that keeps everything, for tests of sources. */
public final class Recording implements SampleSink {
    /** One sample; the value is NaN where it has none. */
    public record Sample(int entity, int field, boolean fast, byte kind, long micros, double value) {}

    private final List<Sample> samples = new ArrayList<>();
    private final List<SourceEvent> events = new ArrayList<>();

    @Override
    public synchronized void samples(SampleBatch batch) {
        for (int i = 0; i < batch.size(); i++) {
            double value = batch.hasValue(i) ? batch.number(i) : Double.NaN;
            samples.add(
                    new Sample(batch.entity(i), batch.field(i), batch.isFast(), batch.kind(i), batch.micros(i), value));
        }
    }

    @Override
    public synchronized void event(SourceEvent event) {
        events.add(event);
    }

    public synchronized List<Sample> all() {
        return List.copyOf(samples);
    }

    public List<Sample> of(int entity, int field, boolean fast) {
        return all().stream()
                .filter(s -> s.entity() == entity && s.field() == field && s.fast() == fast)
                .toList();
    }

    public List<Double> values(int entity, int field, boolean fast) {
        return of(entity, field, fast).stream().map(Sample::value).toList();
    }

    /** The newest sample of the regular lane. */
    public Sample last(int entity, int field) {
        List<Sample> found = of(entity, field, false);
        if (found.isEmpty()) {
            throw new AssertionError("no sample of field " + field + " on entity " + entity);
        }
        return found.get(found.size() - 1);
    }

    public synchronized <T extends SourceEvent> List<T> events(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public synchronized void clear() {
        samples.clear();
        events.clear();
    }
}

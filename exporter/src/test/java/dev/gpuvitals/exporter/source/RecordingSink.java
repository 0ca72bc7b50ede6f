package dev.gpuvitals.exporter.source;

import dev.gpuvitals.exporter.sample.SampleBatch;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.ArrayList;
import java.util.List;

/** Keeps all that it is given. */
public final class RecordingSink implements SampleSink {
    private final List<Sample> samples = new ArrayList<>();
    private final List<SourceEvent> events = new ArrayList<>();
    private int answers;
    private long heldNanos;

    /** One sample of a batch. */
    public record Sample(int entity, int field, byte kind, long micros, long bits, boolean fast) {}

    @Override
    public synchronized void samples(SampleBatch batch) {
        answers += batch.isAnswer() ? 1 : 0;
        heldNanos = batch.heldNanos();
        for (int i = 0; i < batch.size(); i++) {
            samples.add(new Sample(
                    batch.entity(i), batch.field(i), batch.kind(i), batch.micros(i), batch.bits(i), batch.isFast()));
        }
    }

    public synchronized List<Sample> samples() {
        return List.copyOf(samples);
    }

    public List<Sample> samples(int field) {
        return samples().stream().filter(sample -> sample.field() == field).toList();
    }

    @Override
    public synchronized void event(SourceEvent event) {
        events.add(event);
    }

    public synchronized List<SourceEvent> events() {
        return List.copyOf(events);
    }

    public <T extends SourceEvent> List<T> events(Class<T> type) {
        return events().stream().filter(type::isInstance).map(type::cast).toList();
    }

    public synchronized void clear() {
        samples.clear();
        events.clear();
    }

    public synchronized int answers() {
        return answers;
    }

    /** Of the last batch. */
    public synchronized long heldNanos() {
        return heldNanos;
    }
}

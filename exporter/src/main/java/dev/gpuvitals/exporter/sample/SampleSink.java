package dev.gpuvitals.exporter.sample;

/** Takes what a source delivers. Any thread may call it, and no call waits for a consumer. */
public interface SampleSink {

    /** New samples only: a value that is not sent again goes stale. The batch is the caller's again on return. */
    void samples(SampleBatch batch);

    /** Events are never dropped. */
    void event(SourceEvent event);
}

package dev.gpuvitals.exporter.sample;

/**
 * One attachment to a library. One thread calls it, and a runner owns that thread and the clock. After a {@link
 * SourceDownException} it is closed and never used again.
 */
public interface Sampler extends AutoCloseable {

    /** Sets what the next polls read. Called before the first. */
    void plan(SamplingPlan plan) throws SourceDownException;

    /** Does one tick's work. The first poll sends {@link SourceEvent.Discovered} before anything else. */
    void poll() throws SourceDownException;

    /** Reads those of the plan's fields on demand that the polls leave out. Called only after a poll. */
    default void refresh() throws SourceDownException {}

    /** Whether some of what {@link #refresh} was to read will come only with a later poll. */
    default boolean isRefreshing() {
        return false;
    }

    @Override
    void close();
}

package dev.gpuvitals.exporter.sample;

import java.time.Duration;

/** A running supply of samples, which recovers by itself. Any thread may call it. */
public interface Source extends AutoCloseable {

    /** Does in the background what makes {@link #start} quicker and does not touch the driver. */
    default void prepare() {}

    /** Begins to deliver, and returns at once. */
    void start(SamplingPlan plan, SampleSink sink);

    /** Changes what is read, with no gap in the fields that stay. */
    void replan(SamplingPlan plan);

    /**
     * Asks for the plan's fields on demand, and does not wait. Tells whether a batch that {@linkplain
     * SampleBatch#isAnswer says so} will follow them. If not, they are as fresh as they can be.
     */
    default boolean refresh() {
        return false;
    }

    /** Lets go of the driver until {@link #reclaim}, and tells whether it did so within the deadline. */
    boolean release(String why, Duration deadline);

    void reclaim();

    @Override
    void close();
}

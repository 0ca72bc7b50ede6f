package dev.gpuvitals.exporter.source.nvml;

/**
 * Work in the driver, which may never return. While it is busy its state belongs to a thread of a {@link Crew}, and
 * otherwise to the thread that runs the rounds. Only the latter talks to the sink, so a late answer cannot overtake a
 * change of entities.
 */
abstract class Task {
    private final Moment moment = new Moment();
    private volatile boolean busy;
    private long startedMillis;
    private long costNanos;

    /** Does the work, and keeps the result for later. */
    abstract void run(Moment now);

    final boolean isBusy() {
        return busy;
    }

    /** When its latest round began, on the steady clock. */
    final long startedMillis() {
        return startedMillis;
    }

    /** How long its latest run took. */
    final long costNanos() {
        return costNanos;
    }

    final void claim(long millis) {
        startedMillis = millis;
        busy = true;
    }

    final void perform() {
        long start = System.nanoTime();
        run(moment.at(startedMillis));
        costNanos = System.nanoTime() - start;
    }

    final void release() {
        busy = false;
    }
}

package dev.gpuvitals.exporter.counters;

/** Where a counters list is kept. One thread at a time uses it. */
public interface CounterSource {

    /** Throws a {@code UsageException} if the list is missing or wrong, and {@link Unavailable} if it may come later. */
    CounterList read();

    /** A cheap value, asked for every second, that differs whenever the list is worth reading again. */
    String stamp();

    /** The place that holds the list does not answer. */
    final class Unavailable extends RuntimeException {
        public Unavailable(String message, Throwable cause) {
            super(message, cause);
        }
    }
}

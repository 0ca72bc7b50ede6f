package dev.gpuvitals.exporter.counters;

/**
 * One row of a counters list.
 *
 * @param name served as spelled; always a valid Prometheus metric and label name
 * @param help any text, possibly empty; the page's encoder escapes it
 */
public record Counter(String name, CounterType type, String help, Quantity quantity) {}

package dev.gpuvitals.exporter.counters;

/**
 * A row as written, not yet checked.
 *
 * @param where the file and line, as {@code counters.csv:7}
 */
public record CounterRow(String where, String name, String type, String help) {}

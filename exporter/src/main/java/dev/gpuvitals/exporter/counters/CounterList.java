package dev.gpuvitals.exporter.counters;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What to serve.
 *
 * @param origin the file or ConfigMap, for messages
 * @param counters in the order written; no two have the same name, though several may have the same field
 * @param intervals by field id, for the fields that a watch group takes off the common interval
 * @param warnings one line for each row that was skipped or looks wrong
 */
public record CounterList(
        String origin, List<Counter> counters, Map<Integer, Duration> intervals, List<String> warnings) {

    public CounterList {
        counters = List.copyOf(counters);
        intervals = Map.copyOf(intervals);
        warnings = List.copyOf(warnings);
    }

    /** dcgm-exporter's default fields. */
    public static CounterList defaults() {
        return parse("the built-in list", Resources.text("default-counters.csv"));
    }

    /** Reads the text of a counters file. Throws a {@code UsageException} that names the origin and the line. */
    public static CounterList parse(String origin, String text) {
        return of(origin, new CounterCsv(origin, text).rows());
    }

    /** Checks rows from any format. Throws a {@code UsageException} that names the first bad row. */
    public static CounterList of(String origin, List<CounterRow> rows) {
        return new RowCheck(origin).toList(rows);
    }
}

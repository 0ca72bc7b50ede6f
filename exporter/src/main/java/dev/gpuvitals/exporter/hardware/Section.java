package dev.gpuvitals.exporter.hardware;

import java.util.ArrayList;
import java.util.List;

/**
 * One step's part of the report.
 *
 * @param summary its line at the top of the report
 */
record Section(Status status, String summary, List<String> lines) {

    enum Status {
        OK,
        SKIPPED,
        PROBLEM
    }

    /** Lines whose columns are aligned. */
    static List<String> table(List<List<String>> rows) {
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        for (List<String> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                widths[i] = Math.max(widths[i], row.get(i).length());
            }
        }
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            lines.add(line.toString().stripTrailing());
        }
        return lines;
    }
}

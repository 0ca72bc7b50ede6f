package dev.gpuvitals.exporter.counters;

import dev.gpuvitals.exporter.cli.UsageException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a counters file into rows. It takes the strict CSV that dcgm-exporter demands, and also what editors and
 * spreadsheets make of it. A CSV library cannot: here the help is the rest of the line, commas and quotes included.
 */
final class CounterCsv {
    private static final String SEPARATORS = ",;\t";

    /** Name, type and help. Possessive, so that a long line costs linear time. */
    private static final Pattern CELLS =
            Pattern.compile("([^,;\\t]*+)\\h*+[,;]?\\h*+([^,;\\t]*+)(?:\\h*+[,;]|\\t)?(.*+)", Pattern.DOTALL);

    private static final int MAX_LINES_OF_HELP = 50;

    private final String origin;
    private final Iterator<String> unread;

    /** Lines that were looked at for the end of a quote. Half a million short lines, held at once, would fill the heap. */
    private final List<String> ahead = new ArrayList<>();

    /** The number of lines read, and so the number of the last one read. */
    private int read;

    CounterCsv(String origin, String text) {
        if (text.indexOf('\0') >= 0) {
            throw new UsageException(origin + ": not a text file; save it as CSV");
        }
        this.origin = origin;
        this.unread = text.lines().iterator();
    }

    /** It stops at the first row past the limit. */
    List<CounterRow> rows() {
        List<CounterRow> rows = new ArrayList<>();
        while (rows.size() <= RowCheck.MAX_ROWS && hasLine(0)) {
            String line = trim(ahead.get(0));
            skip(1);
            if (isPadding(line) || line.startsWith("#") || line.startsWith("\"#") || line.startsWith("sep=")) {
                continue;
            }
            CounterRow row = row(line);
            if (!rows.isEmpty() || !isHeading(row)) {
                rows.add(row);
            }
        }
        return rows;
    }

    /** Whether there is a line at this place in {@code ahead}, reading on as far as that. */
    private boolean hasLine(int place) {
        while (ahead.size() <= place && unread.hasNext()) {
            ahead.add(unread.next());
        }
        return place < ahead.size();
    }

    private void skip(int lines) {
        ahead.subList(0, lines).clear();
        read += lines;
    }

    private CounterRow row(String line) {
        String where = origin + ":" + read;
        Matcher cells = CELLS.matcher(line);
        if (!cells.matches()) {
            throw new IllegalStateException("every part of the pattern is optional");
        }
        String type = cells.group(2);
        int comment = type.indexOf('#');
        if (comment >= 0) {
            return new CounterRow(where, word(cells.group(1)), word(type.substring(0, comment)), "");
        }
        return new CounterRow(where, word(cells.group(1)), word(type), help(trim(cells.group(3))));
    }

    private String help(String rest) {
        if (rest.startsWith("\"")) {
            String quoted = rest;
            for (int more = 0; more <= MAX_LINES_OF_HELP; more++) {
                int end = closingQuote(quoted);
                if (end >= 0 && isPadding(quoted.substring(end + 1))) {
                    skip(more);
                    return trim(quoted.substring(1, end).replace("\"\"", "\""));
                }
                // A quote that was never meant to be closed must not swallow the rows below it.
                if (end >= 0 || !hasLine(more) || looksLikeARow(ahead.get(more))) {
                    break;
                }
                quoted = String.join("\n", quoted, ahead.get(more));
            }
        }
        int end = rest.length();
        while (end > 0 && SEPARATORS.indexOf(rest.charAt(end - 1)) >= 0) {
            end--;
        }
        return trim(rest.substring(0, end));
    }

    private static int closingQuote(String quoted) {
        int at = quoted.indexOf('"', 1);
        while (at >= 0 && quoted.startsWith("\"\"", at)) {
            at = quoted.indexOf('"', at + 2);
        }
        return at;
    }

    private static boolean looksLikeARow(String line) {
        String start = trim(line.replace("\"", ""));
        return start.regionMatches(true, 0, "dcgm_", 0, "dcgm_".length());
    }

    /** Such as {@code DCGM FIELD, Prometheus metric type, help message}. */
    private static boolean isHeading(CounterRow row) {
        return row.type().toLowerCase(Locale.ROOT).endsWith("type");
    }

    /** A spreadsheet fills blank rows and short ones with separators. */
    private static boolean isPadding(String text) {
        return text.chars().allMatch(c -> isSpace((char) c) || c == '"' || SEPARATORS.indexOf(c) >= 0);
    }

    private static String word(String cell) {
        String word = trim(cell);
        boolean quoted = word.length() >= 2 && word.startsWith("\"") && word.endsWith("\"");
        return quoted ? trim(word.substring(1, word.length() - 1)) : word;
    }

    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (end > start && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    /** Also what pasting from a web page, joining two files, or DOS's end-of-file mark leaves behind. */
    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0xFEFF || c == 0x200B || c == 0x1A;
    }
}

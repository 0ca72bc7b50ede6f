package dev.gpuvitals.exporter.config;

import dev.gpuvitals.exporter.input.PlainText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of dcgm-exporter's device selectors.
 *
 * @param flexible {@code f}: the parts where there are any
 * @param wholes {@code g}: GPUs, switches or CPUs
 * @param parts {@code i}: MIG instances, links or cores
 */
record Selector(boolean flexible, List<Range> wholes, List<Range> parts) {
    static final Selector FLEXIBLE = new Selector(true, List.of(), List.of());

    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
    private static final int MAX_RANGES = 1024;

    /** Both ends included. */
    record Range(int first, int last) {
        static final Range ALL = new Range(0, Integer.MAX_VALUE);

        boolean covers(int id) {
            return first <= id && id <= last;
        }

        String suffix() {
            return equals(ALL) ? "" : ":" + first + (first == last ? "" : "-" + last);
        }
    }

    /** Throws {@link IllegalArgumentException} with a message for the user. */
    static Selector parse(String written) {
        String text = written.replace(" ", "");
        if (text.equals("f")) {
            return FLEXIBLE;
        }
        Map<String, List<Range>> lists = new HashMap<>();
        for (String term : text.split("\\+", -1)) {
            String[] halves = term.split(":", 2);
            List<Range> ranges = halves.length == 1 ? List.of(Range.ALL) : ranges(halves[1], written);
            if (!halves[0].matches("[gi]") || lists.put(halves[0], ranges) != null) {
                throw malformed(written);
            }
        }
        return new Selector(false, lists.getOrDefault("g", List.of()), lists.getOrDefault("i", List.of()));
    }

    boolean hasWhole(int id) {
        return flexible || covers(wholes, id);
    }

    boolean hasPart(int id) {
        return flexible || covers(parts, id);
    }

    /** For links and cores, whose numbers repeat: where wholes are named too, only theirs count. */
    boolean hasPartOf(int whole, int part) {
        return hasPart(part) && (wholes.isEmpty() || hasWhole(whole));
    }

    /** Its ids and ranges that cover none of these, such as {@code g:9}. */
    List<String> idleTerms(List<Integer> wholeIds, List<Integer> partIds) {
        return Stream.concat(idle("g", wholes, wholeIds), idle("i", parts, partIds))
                .toList();
    }

    private static Stream<String> idle(String letter, List<Range> ranges, List<Integer> ids) {
        return ranges.stream()
                .filter(range -> ids.stream().noneMatch(range::covers))
                .map(range -> letter + range.suffix());
    }

    private static boolean covers(List<Range> ranges, int id) {
        return ranges.stream().anyMatch(range -> range.covers(id));
    }

    private static List<Range> ranges(String list, String written) {
        List<Range> ranges = new ArrayList<>();
        for (String item : list.split(",", -1)) {
            Matcher ends = RANGE.matcher(item);
            if (!ends.matches()) {
                throw malformed(written);
            }
            int first = Integer.parseInt(ends.group(1));
            int last = ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
            if (last < first) {
                throw new IllegalArgumentException("the range " + item + " runs backwards");
            }
            ranges.add(new Range(first, last));
        }
        if (ranges.size() > MAX_RANGES) {
            throw new IllegalArgumentException("more than the limit of " + MAX_RANGES + " ids and ranges");
        }
        return ranges;
    }

    private static IllegalArgumentException malformed(String written) {
        return new IllegalArgumentException(
                PlainText.quote(written) + " is not a selector such as f, g, g:0,2-3, i or g:0+i:1-4");
    }
}

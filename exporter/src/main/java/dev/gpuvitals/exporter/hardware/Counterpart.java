package dev.gpuvitals.exporter.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where nvidia-smi shows a DCGM field, and how to read it. {@code counterparts.tsv} says what each part means. */
record Counterpart(List<String> names, String factor, double leeway, Map<String, Integer> words) {
    private static final Pattern HEX = Pattern.compile("0x0*(\\p{XDigit}{1,15})");
    private static final Pattern VERSION = Pattern.compile("(\\d{1,3})\\.(\\d{1,2})");

    /** A performance state, or a number with or without its unit. */
    private static final Pattern DECIMAL = Pattern.compile("P?(-?\\d{1,20}(?:\\.\\d{1,9})?)(?: .*)?");

    /** By field id. */
    static Map<Integer, Counterpart> all() throws IOException {
        Map<Integer, Counterpart> all = new HashMap<>();
        try (InputStream table = requireNonNull(Counterpart.class.getResourceAsStream("counterparts.tsv"))) {
            for (String line : new String(table.readAllBytes(), UTF_8).lines().toList()) {
                if (!line.startsWith("#")) {
                    String[] cells = line.split("\t", -1);
                    all.put(
                            Integer.valueOf(cells[0]),
                            new Counterpart(
                                    List.of(cells[1].split(",", -1)),
                                    cells[2],
                                    Double.parseDouble(cells[3]),
                                    words(cells[4])));
                }
            }
        }
        return all;
    }

    /** What nvidia-smi printed for one GPU. It writes N/A, or a remark in brackets, where it has no value. */
    Optional<String> in(Map<String, String> gpu) {
        return names.stream()
                .map(name -> gpu.getOrDefault(name, ""))
                .filter(text ->
                        !text.isEmpty() && !text.matches("\\[.*|N/A|Not Supported|Unknown Error|.*deprecated.*"))
                .findFirst();
    }

    /** In DCGM's unit; empty for a text that is not understood. */
    OptionalDouble number(String text) {
        Integer word = words.get(text);
        if (word != null) {
            return OptionalDouble.of(word);
        }
        if (factor.equals("version")) {
            Matcher version = VERSION.matcher(text);
            return version.matches()
                    ? OptionalDouble.of(
                            Integer.parseInt(version.group(1)) * 1000.0 + Integer.parseInt(version.group(2)) * 10)
                    : OptionalDouble.empty();
        }
        Matcher hex = HEX.matcher(text);
        if (hex.matches()) {
            return OptionalDouble.of((double) Long.parseLong(hex.group(1), 16));
        }
        Matcher decimal = DECIMAL.matcher(text);
        return decimal.matches()
                ? OptionalDouble.of(Double.parseDouble(decimal.group(1)) * Double.parseDouble(factor))
                : OptionalDouble.empty();
    }

    private static Map<String, Integer> words(String cell) {
        Map<String, Integer> words = new HashMap<>();
        if (!cell.equals("-")) {
            for (String pair : cell.split(",", -1)) {
                String[] sides = pair.split("=", 2);
                words.put(sides[0], Integer.valueOf(sides[1]));
            }
        }
        return words;
    }
}

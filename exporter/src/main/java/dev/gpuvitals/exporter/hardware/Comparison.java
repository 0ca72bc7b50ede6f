package dev.gpuvitals.exporter.hardware;

import dev.gpuvitals.bindings.field.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Compares what the agent serves with what nvidia-smi shows. The two never read at the same moment, so a value agrees if,
 * in any round, it lies between nvidia-smi's readings before and after it. All values come by GPU UUID.
 */
final class Comparison {
    private final List<Field> fields;
    private final Map<Integer, Counterpart> counterparts;
    private final Map<Field, Map<String, Result>> results = new LinkedHashMap<>();

    /** In the report's order. Over the rounds, a GPU's value keeps the verdict with the most weight. */
    enum Verdict {
        MISMATCH("MISMATCH", 4),
        NOT_UNDERSTOOD("nvidia-smi's value not understood", 3),
        NOT_SERVED("not served, though nvidia-smi has it", 1),
        ONLY_SERVED("served, but nvidia-smi has no value", 2),
        MATCH("match", 5),
        NO_COUNTERPART("no counterpart", 2);

        private final String label;
        private final int weight;

        Verdict(String label, int weight) {
            this.label = label;
            this.weight = weight;
        }
    }

    private record Result(Verdict verdict, String served, String shown) {}

    Comparison(List<Field> fields, Map<Integer, Counterpart> counterparts) {
        this.fields = fields;
        this.counterparts = counterparts;
    }

    void round(
            Map<String, Map<String, String>> before,
            Map<String, Map<String, String>> served,
            Map<String, Map<String, String>> after) {
        for (Field field : fields) {
            for (String gpu : after.keySet()) {
                judge(
                                field,
                                served.getOrDefault(gpu, Map.of()).get(field.name()),
                                before.getOrDefault(gpu, Map.of()),
                                after.getOrDefault(gpu, Map.of()))
                        .ifPresent(result -> results.computeIfAbsent(field, any -> new LinkedHashMap<>())
                                .merge(gpu, result, (old, now) -> now.verdict.weight > old.verdict.weight ? now : old));
            }
        }
    }

    /** A row for each field, which shows the GPU that fared worst. */
    Section section() {
        record Row(Field field, String gpu, Result result, long alike, int all) {}
        List<Row> rows = new ArrayList<>();
        results.forEach((field, byGpu) -> {
            Map.Entry<String, Result> worst = byGpu.entrySet().stream()
                    .min(Comparator.comparing(entry -> entry.getValue().verdict))
                    .orElseThrow();
            long alike = byGpu.values().stream()
                    .filter(result -> result.verdict == worst.getValue().verdict)
                    .count();
            rows.add(new Row(field, worst.getKey(), worst.getValue(), alike, byGpu.size()));
        });
        rows.sort(Comparator.comparing(row -> row.result().verdict));
        Map<Verdict, Integer> counts = new EnumMap<>(Verdict.class);
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("field", "result", "GPUs", "served", "nvidia-smi", "first such GPU"));
        for (Row row : rows) {
            Result result = row.result();
            counts.merge(result.verdict, 1, Integer::sum);
            table.add(List.of(
                    row.field().name(),
                    result.verdict.label,
                    row.alike() + "/" + row.all(),
                    result.served,
                    result.shown,
                    row.alike() < row.all() ? row.gpu() : ""));
        }
        boolean agrees = counts.containsKey(Verdict.MATCH)
                && !counts.containsKey(Verdict.MISMATCH)
                && !counts.containsKey(Verdict.NOT_UNDERSTOOD);
        return new Section(
                agrees ? Section.Status.OK : Section.Status.PROBLEM,
                counts.entrySet().stream()
                        .map(count -> count.getValue() + " " + count.getKey().label)
                        .collect(Collectors.joining("; ")),
                Section.table(table));
    }

    private Optional<Result> judge(
            Field field, @Nullable String served, Map<String, String> before, Map<String, String> after) {
        Counterpart counterpart = counterparts.get(field.id());
        if (counterpart == null) {
            return Optional.ofNullable(served).map(value -> new Result(Verdict.NO_COUNTERPART, value, ""));
        }
        Optional<String> later = counterpart.in(after);
        if (later.isEmpty()) {
            return Optional.ofNullable(served).map(value -> new Result(Verdict.ONLY_SERVED, value, ""));
        }
        String last = later.get();
        String first = counterpart.in(before).orElse(last);
        String shown = first.equals(last) ? last : first + " to " + last;
        if (served == null) {
            return Optional.of(new Result(Verdict.NOT_SERVED, "", shown));
        }
        if (!field.isNumeric()) {
            return Optional.of(
                    new Result(served.equalsIgnoreCase(last) ? Verdict.MATCH : Verdict.MISMATCH, served, shown));
        }
        OptionalDouble from = counterpart.number(first);
        OptionalDouble to = counterpart.number(last);
        if (from.isEmpty() || to.isEmpty()) {
            return Optional.of(new Result(Verdict.NOT_UNDERSTOOD, served, shown));
        }
        double value = served.matches("-?\\d[\\d.]*([eE][+-]?\\d+)?") ? Double.parseDouble(served) : Double.NaN;
        boolean between = value >= Math.min(from.getAsDouble(), to.getAsDouble()) - counterpart.leeway()
                && value <= Math.max(from.getAsDouble(), to.getAsDouble()) + counterpart.leeway();
        return Optional.of(new Result(between ? Verdict.MATCH : Verdict.MISMATCH, served, shown));
    }
}

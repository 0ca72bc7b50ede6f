package dev.gpuvitals.exporter.exposition;

import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.exporter.counters.Counter;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.CounterType;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.telemetry.SourceView;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.workload.WorkloadMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The page's sets of labels, encoded again only when something that they are made from changes. One thread at a time. */
final class Rows {
    private final LabelStyle style;
    private final BiPredicate<Entity, List<Entity>> selection;
    private @Nullable Inputs inputs;
    private List<Row> selected = List.of();
    private List<Row> everyGpu = List.of();

    Rows(LabelStyle style, BiPredicate<Entity, List<Entity>> selection) {
        this.style = style;
        this.selection = selection;
    }

    void update(Readings readings, CounterList counters, WorkloadMap workloads) {
        SourceView view = readings.view();
        Inputs now = new Inputs(view.inventory(), view.texts(), counters, workloads, numericLabels(readings, counters));
        if (now.equals(inputs)) {
            return;
        }
        inputs = now;
        List<Entity> all = view.inventory().entities();
        selected = build(now, entity -> selection.test(entity, all) && !fillsItsInstance(entity, all));
        everyGpu = build(now, Entity.Gpu.class::isInstance);
    }

    /** Those that the device selectors take. */
    List<Row> selected() {
        return selected;
    }

    List<Row> everyGpu() {
        return everyGpu;
    }

    private List<Row> build(Inputs from, Predicate<Entity> wanted) {
        List<Entity> all = from.inventory.entities();
        List<Row> rows = new ArrayList<>();
        Set<Labels> seen = new HashSet<>();
        for (int position = 0; position < all.size(); position++) {
            Entity entity = all.get(position);
            if (!wanted.test(entity)) {
                continue;
            }
            boolean partition = entity instanceof Entity.GpuInstance || entity instanceof Entity.ComputeInstance;
            int board = partition ? all.indexOf(entity.board().orElseThrow()) : -1;
            int boardPosition = board < 0 ? position : board;
            Map<String, String> own = style.labelsOf(entity);
            own.putAll(fieldLabels(from, position, boardPosition));
            List<? extends Map<String, String>> holders = from.workloads.labelSets(entity);
            for (Map<String, String> holder : holders.isEmpty() ? List.of(Map.<String, String>of()) : holders) {
                Map<String, String> pairs = new LinkedHashMap<>(own);
                holder.forEach(pairs::putIfAbsent);
                if (seen.add(asPrometheusSeesIt(pairs))) {
                    rows.add(new Row(entity, position, boardPosition, new Labels(pairs)));
                }
            }
        }
        return rows;
    }

    /** An only compute instance would repeat its GPU instance's series. */
    private static boolean fillsItsInstance(Entity entity, List<Entity> all) {
        return entity instanceof Entity.ComputeInstance compute
                && all.stream()
                        .noneMatch(other -> other instanceof Entity.ComputeInstance sibling
                                && sibling.instance().equals(compute.instance())
                                && !sibling.equals(compute));
    }

    /** To Prometheus an empty label is an absent one, and order means nothing. */
    private static Labels asPrometheusSeesIt(Map<String, String> pairs) {
        Map<String, String> sorted = new TreeMap<>(pairs);
        sorted.values().removeIf(String::isEmpty);
        return new Labels(sorted);
    }

    private static Map<String, String> fieldLabels(Inputs from, int position, int boardPosition) {
        Map<String, String> labels = new TreeMap<>();
        for (Counter counter : from.counters.counters()) {
            if (counter.type() == CounterType.LABEL && counter.quantity() instanceof Quantity.Sampled sampled) {
                String own = from.valueOf(position, sampled);
                String value = own.isEmpty() ? from.valueOf(boardPosition, sampled) : own;
                if (!value.isEmpty()) {
                    labels.put(counter.name(), value);
                }
            }
        }
        return labels;
    }

    private static Map<SourceView.TextKey, Number> numericLabels(Readings readings, CounterList counters) {
        Map<SourceView.TextKey, Number> values = new LinkedHashMap<>();
        for (Counter counter : counters.counters()) {
            if (counter.type() == CounterType.LABEL && counter.quantity() instanceof Quantity.Sampled sampled) {
                Field field = sampled.field();
                for (int entity = 0;
                        field.isNumeric()
                                && entity < readings.view().inventory().size();
                        entity++) {
                    int cell = readings.cell(entity, field.id());
                    if (cell != Readings.NONE && Double.isFinite(readings.number(cell))) {
                        values.put(new SourceView.TextKey(entity, field.id()), scaled(readings, cell, sampled.scale()));
                    }
                }
            }
        }
        return values;
    }

    private static Number scaled(Readings readings, int cell, double scale) {
        if (readings.isWhole(cell) && scale == Math.rint(scale)) {
            return readings.whole(cell) * (long) scale;
        }
        return readings.number(cell) * scale;
    }

    private record Inputs(
            Inventory inventory,
            Map<SourceView.TextKey, String> texts,
            CounterList counters,
            WorkloadMap workloads,
            Map<SourceView.TextKey, Number> numbers) {

        String valueOf(int position, Quantity.Sampled label) {
            SourceView.TextKey key =
                    new SourceView.TextKey(position, label.field().id());
            Number number = numbers.get(key);
            if (number == null) {
                return texts.getOrDefault(key, "");
            }
            // As dcgm-exporter spells them, since queries match labels as text.
            return number instanceof Double decimal ? String.format(Locale.ROOT, "%f", decimal) : number.toString();
        }
    }
}

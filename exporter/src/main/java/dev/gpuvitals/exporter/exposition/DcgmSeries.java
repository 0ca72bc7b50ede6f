package dev.gpuvitals.exporter.exposition;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.counters.Counter;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.CounterType;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.text.Family;
import dev.gpuvitals.exporter.text.Labels;
import dev.gpuvitals.exporter.text.SeriesSink;
import dev.gpuvitals.exporter.workload.WorkloadMap;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The series that the counters file asks for. Any thread may write them. */
public final class DcgmSeries {
    private final Rows rows;
    private final Labels host;
    private final DerivedSeries derived;
    private @Nullable CounterList listed;
    private List<Column> columns = List.of();

    public DcgmSeries(LabelStyle style, BiPredicate<Entity, List<Entity>> selection, DerivedSeries derived) {
        this.rows = new Rows(style, selection);
        this.host = new Labels(style.hostLabels());
        this.derived = derived;
    }

    public synchronized void write(SeriesSink sink, Readings readings, CounterList list, WorkloadMap workloads) {
        if (!Objects.equals(list, listed)) {
            listed = list;
            columns = list.counters().stream()
                    .filter(counter -> counter.type() != CounterType.LABEL)
                    .map(Column::of)
                    .toList();
        }
        rows.update(readings, list, workloads);
        for (Column column : columns) {
            if (column.quantity instanceof Quantity.Derived kind) {
                derived.write(kind, column.family, rows, sink, readings);
            } else if (column.quantity instanceof Quantity.OfEngine kind) {
                EngineSeries.write(kind, column.family, host, sink, readings);
            } else if (column.quantity instanceof Quantity.Sampled sampled) {
                if (sampled.field().id() == FieldIds.XID_ERRORS) {
                    derived.writeLastXid(column.family, rows, sink);
                } else {
                    writeSampled(column.family, sampled, sink, readings);
                }
            }
        }
    }

    private void writeSampled(Family family, Quantity.Sampled sampled, SeriesSink sink, Readings readings) {
        double scale = sampled.scale();
        long wholeScale = (long) scale;
        List<Row> all = rows.selected();
        for (int index = 0; index < all.size(); index++) {
            Row row = all.get(index);
            int cell = row.cell(readings, sampled.field());
            if (cell == Readings.NONE) {
                continue;
            }
            if (readings.isWhole(cell) && (double) wholeScale == scale) {
                sink.whole(family, row.labels(), Labels.NONE, readings.whole(cell) * wholeScale);
            } else {
                sink.decimal(family, row.labels(), Labels.NONE, readings.number(cell) * scale);
            }
        }
    }

    private record Column(Family family, Quantity quantity) {
        static Column of(Counter counter) {
            Family.Type type = Family.Type.valueOf(counter.type().name());
            return new Column(new Family(counter.name(), type, counter.help()), counter.quantity());
        }
    }
}

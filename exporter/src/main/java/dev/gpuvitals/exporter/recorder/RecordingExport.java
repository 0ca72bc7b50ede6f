package dev.gpuvitals.exporter.recorder;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.exporter.sample.Entity;
import java.io.IOException;
import java.io.Writer;
import java.util.Optional;

/** A recording as JSON and as CSV. */
public final class RecordingExport {
    private static final double EXACT_LONGS = 0x1p53;

    private RecordingExport() {}

    /** Writes the member {@code recording} into an open object; null if there is none. */
    public static void writeJson(JsonGenerator json, Optional<Recording> found) throws IOException {
        if (found.isEmpty()) {
            json.writeNullField("recording");
            return;
        }
        Recording recording = found.get();
        json.writeObjectFieldStart("recording");
        json.writeStringField("moment", recording.moment().toString());
        json.writeArrayFieldStart("gpus");
        for (Entity.Gpu gpu : recording.gpus()) {
            json.writeStartObject();
            json.writeNumberField("index", gpu.id());
            json.writeStringField("uuid", gpu.uuid());
            json.writeStringField("pci", gpu.pci().map(Object::toString).orElse(null));
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("series");
        for (Recording.Series series : recording.series()) {
            json.writeStartObject();
            json.writeNumberField("gpu", series.gpu());
            json.writeStringField("field", nameOf(series));
            json.writeNumberField("fieldId", series.field());
            json.writeArrayFieldStart("offsetsMs");
            for (int sample = 0; sample < series.size(); sample++) {
                json.writeNumber(series.offsetMillis(sample));
            }
            json.writeEndArray();
            json.writeArrayFieldStart("values");
            for (int sample = 0; sample < series.size(); sample++) {
                double value = series.value(sample);
                json.writeNumber(Double.isFinite(value) ? plain(value) : "null");
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    public static void writeCsv(Writer out, Recording recording) throws IOException {
        out.write("time,offset_ms,gpu,field,value\n");
        for (Recording.Series series : recording.series()) {
            String middle = "," + series.gpu() + "," + nameOf(series) + ",";
            for (int sample = 0; sample < series.size(); sample++) {
                int offset = series.offsetMillis(sample);
                out.write(recording.moment().plusMillis(offset) + "," + offset + middle + plain(series.value(sample)));
                out.write('\n');
            }
        }
    }

    private static String nameOf(Recording.Series series) {
        return FieldCatalog.byId(series.field()).map(Field::name).orElse("field " + series.field());
    }

    private static String plain(double value) {
        return value == Math.rint(value) && Math.abs(value) < EXACT_LONGS
                ? Long.toString((long) value)
                : Double.toString(value);
    }
}

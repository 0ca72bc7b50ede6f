package dev.gpuvitals.exporter.recorder;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import java.io.IOException;
import java.io.Writer;

/** A recording as JSON and as CSV. */
public final class RecordingExport {
    private static final double EXACT_LONGS = 0x1p53;

    private RecordingExport() {}

    public static void writeJson(JsonGenerator json, Recording recording) throws IOException {
        json.writeStartObject();
        json.writeStringField("moment", recording.moment().toString());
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

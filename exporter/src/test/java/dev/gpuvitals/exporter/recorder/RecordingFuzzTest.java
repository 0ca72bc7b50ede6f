package dev.gpuvitals.exporter.recorder;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** An input is gzipped after mutation, or nothing would get past the checksum. */
class RecordingFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) throws IOException {
        byte[] file = RecordingFormat.encode(new Recording(
                Instant.parse("2026-03-01T12:00:00Z"),
                List.of(new Entity.Gpu(0, "GPU-a", "00000000:1A:00.0", "H100", 0)),
                List.of(new Recording.Series(0, 155, new int[] {-100, 0}, new double[] {1.5, 700}))));
        byte[] seed = new GZIPInputStream(new ByteArrayInputStream(file)).readAllBytes();
        return List.of(new FuzzTarget("recording", List.of(seed), RecordingFuzzTest::export));
    }

    private static void export(byte[] content) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(file)) {
            out.write(content);
        }
        Recording recording;
        try {
            recording = RecordingFormat.decode(new ByteArrayInputStream(file.toByteArray()));
        } catch (IOException refused) {
            return;
        }
        StringWriter csv = new StringWriter();
        RecordingExport.writeCsv(csv, recording);
        assertThat(csv.toString().lines()).allMatch(line -> line.split(",", -1).length == 5);
        try (JsonGenerator json = new JsonFactory().createGenerator(new StringWriter())) {
            json.writeStartObject();
            RecordingExport.writeJson(json, Optional.of(recording));
        }
    }
}

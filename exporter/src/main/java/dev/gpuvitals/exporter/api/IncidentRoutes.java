package dev.gpuvitals.exporter.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.exporter.http.Reply;
import dev.gpuvitals.exporter.http.Request;
import dev.gpuvitals.exporter.recorder.Recording;
import dev.gpuvitals.exporter.recorder.RecordingExport;
import dev.gpuvitals.exporter.recorder.RecordingStore;
import dev.gpuvitals.exporter.report.ReportJson;
import dev.gpuvitals.health.journal.Incident;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The journal and the recordings, under {@code /api/v1/incidents}. */
public final class IncidentRoutes {
    private static final String CSV = "/recording.csv";

    private final Supplier<List<Incident>> incidents;
    private final RecordingStore recordings;

    public IncidentRoutes(Supplier<List<Incident>> incidents, RecordingStore recordings) {
        this.incidents = incidents;
        this.recordings = recordings;
    }

    Reply list(Request request) {
        return JsonReply.of(200, json -> ReportJson.writeIncidents(json, incidents.get(), request.trusted()));
    }

    /** One at a time, since a recording can take megabytes. */
    synchronized Reply one(Request request) {
        String path = request.remainder();
        boolean csv = path.endsWith(CSV);
        String id = csv ? path.substring(0, path.length() - CSV.length()) : path;
        Optional<Incident> incident =
                incidents.get().stream().filter(each -> each.id().equals(id)).findFirst();
        if (incident.isEmpty()) {
            return JsonReply.error(404, "no such incident");
        }
        if (csv && !request.trusted()) {
            return JsonReply.error(403, "recordings are for loopback and authenticated clients; see --expose-evidence");
        }
        try {
            Optional<Recording> recording = request.trusted() ? recordings.load(id) : Optional.empty();
            return csv ? csvOf(recording) : jsonOf(incident.get(), recording, request.trusted());
        } catch (IOException damaged) {
            return JsonReply.error(500, String.valueOf(damaged.getMessage()));
        }
    }

    private static Reply jsonOf(Incident incident, Optional<Recording> recording, boolean trusted) {
        return JsonReply.of(200, json -> {
            ReportJson.writeIncidentMembers(json, incident, trusted);
            RecordingExport.writeJson(json, recording);
        });
    }

    private static Reply csvOf(Optional<Recording> recording) throws IOException {
        if (recording.isEmpty()) {
            return JsonReply.error(404, "this incident has no recording");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Writer out = new OutputStreamWriter(bytes, UTF_8)) {
            RecordingExport.writeCsv(out, recording.get());
        }
        return Reply.of(200, "text/csv; charset=utf-8", bytes.toByteArray());
    }
}

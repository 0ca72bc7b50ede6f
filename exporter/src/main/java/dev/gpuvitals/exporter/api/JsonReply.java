package dev.gpuvitals.exporter.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.exporter.http.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Makes a reply of one JSON object. */
final class JsonReply {
    private static final JsonFactory JSON = new JsonFactory();

    private JsonReply() {}

    static Reply of(int status, Members members) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            write(bytes, members);
        } catch (IOException impossibleInMemory) {
            throw new UncheckedIOException(impossibleInMemory);
        }
        return Reply.of(status, "application/json", bytes.toByteArray());
    }

    /** For an object that is too large to hold. */
    static Reply streamed(Members members, Runnable onDone) {
        return Reply.streamed("application/json", out -> write(out, members), onDone);
    }

    static Reply error(int status, String message) {
        return of(status, json -> json.writeStringField("error", message));
    }

    private static void write(OutputStream out, Members members) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            json.writeStartObject();
            members.write(json);
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    /** Writes into the open object. */
    @FunctionalInterface
    interface Members {
        void write(JsonGenerator json) throws IOException;
    }
}

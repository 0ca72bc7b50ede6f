package dev.gpuvitals.health.log.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.gpuvitals.health.input.internal.BulkInput;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Turns an export that is one JSON document, indented or on one line, into a line for each entry. */
final class JsonExport extends BulkInput {
    /** A first line that is no whole entry: it opens a document, or holds a list of them. */
    private static final Pattern OPENING = Pattern.compile(
            "\\s*(?:[\\[{]\\s*$|\\[\\s*\\{|\\{.*?\"(?:hits|results?|data|events|entries|logs|values|resourceLogs)\": ?\\[\\s*[\\[{\\r\\n])");

    private static final Pattern FENCE = Pattern.compile("```\\w*\\s+");

    private final InputStream in;
    private final JsonParser parser;
    private final JsonRecords records;
    private ByteArrayInputStream ready = new ByteArrayInputStream(new byte[0]);
    private boolean afterJson;

    private JsonExport(InputStream in) throws IOException {
        this.in = in;
        parser = JsonRecords.JSON.createParser(in);
        records = new JsonRecords(parser);
    }

    /** Any other text is left as it is. It reads no further than the first line, or the one after Markdown's fence. */
    static InputStream asLines(InputStream text) throws IOException {
        InputStream in = new BufferedInputStream(text);
        String first = firstLine(in);
        if (FENCE.matcher(first).matches()) {
            in.skipNBytes(first.length());
            first = firstLine(in);
        }
        return OPENING.matcher(first).lookingAt() ? new JsonExport(in) : in;
    }

    /** Only its first byte, if that can open neither a document nor a fence. The stream stays where it is. */
    private static String firstLine(InputStream in) throws IOException {
        in.mark(SavedLines.MAX_LINE);
        ByteArrayOutputStream first = new ByteArrayOutputStream();
        for (int each = in.read(); each >= 0; each = in.read()) {
            first.write(each);
            if (each == '\n' || first.size() == SavedLines.MAX_LINE || (first.size() == 1 && "{[`".indexOf(each) < 0)) {
                break;
            }
        }
        in.reset();
        return first.toString(ISO_8859_1);
    }

    @Override
    public int read(byte[] bytes, int from, int length) throws IOException {
        if (ready.available() == 0 && !afterJson) {
            ready = new ByteArrayInputStream(nextLine());
        }
        return (ready.available() > 0 ? ready : in).read(bytes, from, length);
    }

    /** Where the JSON ends or breaks, as in a thread that only begins with some, the rest is text again. */
    private byte[] nextLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            StoreRecord record = records.next();
            afterJson = record == null;
            for (StoreRecord part : record == null ? List.<StoreRecord>of() : record.lines()) {
                try (JsonGenerator json = JsonRecords.JSON.createGenerator(line)) {
                    json.writeStartObject();
                    for (Map.Entry<String, String> field : part.flat().entrySet()) {
                        json.writeStringField(field.getKey(), field.getValue());
                    }
                    json.writeEndObject();
                }
                line.write('\n');
            }
        } catch (JsonProcessingException noMoreJson) {
            afterJson = true;
            line.reset();
            parser.releaseBuffered(line);
        }
        return line.toByteArray();
    }
}

package dev.gpuvitals.health.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** A protobuf message whose fields are looked up by number. Generated messages would load a hundred classes for it. */
final class CriMessage {
    private final byte[] bytes;

    private CriMessage(byte[] bytes) {
        this.bytes = bytes;
    }

    static CriMessage read(InputStream in) throws IOException {
        return new CriMessage(in.readAllBytes());
    }

    List<CriMessage> messages(int field) throws IOException {
        List<CriMessage> found = new ArrayList<>();
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        while (seek(in, field, WireFormat.WIRETYPE_LENGTH_DELIMITED)) {
            found.add(new CriMessage(in.readByteArray()));
        }
        return found;
    }

    /** Empty if the field is absent. */
    String text(int field) throws IOException {
        List<CriMessage> values = messages(field);
        return values.isEmpty() ? "" : new String(values.get(values.size() - 1).bytes, UTF_8);
    }

    /** False if the field is absent. */
    boolean flag(int field) throws IOException {
        boolean value = false;
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        while (seek(in, field, WireFormat.WIRETYPE_VARINT)) {
            value = in.readBool();
        }
        return value;
    }

    private static boolean seek(CodedInputStream in, int field, int type) throws IOException {
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (WireFormat.getTagFieldNumber(tag) == field && WireFormat.getTagWireType(tag) == type) {
                return true;
            }
            in.skipField(tag);
        }
        return false;
    }
}

package dev.gpuvitals.bindings.nvml;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;
import dev.gpuvitals.bindings.nvml.raw.NvmlFunctions;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/** Reads many {@code NVML_FI_*} fields in one call. One thread reuses it, and it allocates nothing. */
public final class FieldBatch {
    /** The scope that sums a field over all NVLinks. */
    public static final int ALL_LINKS = -1;

    private final byte[] bytes;
    private final ByteBuffer structs;
    private int size;
    private Status outcome = Status.FAILED;

    public FieldBatch(int capacity) {
        bytes = new byte[capacity * NvmlAbi.FIELD_SIZE];
        structs = NvmlAbi.view(bytes);
    }

    public void clear() {
        size = 0;
    }

    /** Asks for a field, and returns its position. The scope is a link's number, or 0 where there is no choice. */
    public int add(int fieldId, int scope) {
        int at = size * NvmlAbi.FIELD_SIZE;
        Arrays.fill(bytes, at, at + NvmlAbi.FIELD_SIZE, (byte) 0);
        structs.putInt(at, fieldId).putInt(at + NvmlAbi.FIELD_SCOPE, scope);
        return size++;
    }

    /** Reads the fields, each of which has its own status. */
    public void read(Device device) {
        if (size > 0) {
            outcome = Status.of(NvmlFunctions.nvmlDeviceGetFieldValues(device.handle, size, bytes));
        }
    }

    public Status status(int position) {
        return outcome != Status.OK ? outcome : Status.of(structs.getInt(start(position) + NvmlAbi.FIELD_RETURN));
    }

    /** The value of a field whose status is OK. */
    public long value(int position) {
        int at = start(position) + NvmlAbi.FIELD_VALUE;
        // By nvmlValueType_t. The rest of the union is undefined when the value is narrow.
        return switch (structs.getInt(start(position) + NvmlAbi.FIELD_TYPE)) {
            case 0 -> (long) structs.getDouble(at);
            case 1 -> Integer.toUnsignedLong(structs.getInt(at));
            case 5 -> structs.getInt(at);
            case 6 -> structs.getChar(at);
            default -> structs.getLong(at);
        };
    }

    private int start(int position) {
        return Objects.checkIndex(position, size) * NvmlAbi.FIELD_SIZE;
    }
}

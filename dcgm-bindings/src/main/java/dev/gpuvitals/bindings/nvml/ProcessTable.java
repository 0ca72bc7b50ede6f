package dev.gpuvitals.bindings.nvml;

import static dev.gpuvitals.bindings.nvml.NvmlException.check;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;
import dev.gpuvitals.bindings.nvml.raw.NvmlFunctions;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** The compute, graphics and MPS processes on one GPU, up to 16,384 of each kind. One thread uses it. */
public final class ProcessTable {
    private static final int MAX_ROWS = 16_384;
    private static final int ATTEMPTS = 3;

    /**
     * One process.
     *
     * @param pid in the host's namespace
     * @param smPercent the mean since the read before; MIG does not have it
     */
    public record Row(int pid, OptionalInt gpuInstanceId, OptionalLong memoryBytes, OptionalInt smPercent) {}

    private record Key(int pid, int instance) {}

    private enum Listing {
        COMPUTE,
        GRAPHICS,
        MPS,
        UTILIZATION
    }

    private final Device device;
    private final int[] count = new int[1];
    private byte[] bytes = new byte[16 * NvmlAbi.USE_SIZE];
    private long newestMicros;

    public ProcessTable(Device gpu) {
        this.device = gpu;
    }

    public List<Row> read() throws NvmlException {
        Map<Key, Long> memory = new LinkedHashMap<>();
        for (Listing listing : List.of(Listing.COMPUTE, Listing.GRAPHICS, Listing.MPS)) {
            int code = list(listing, NvmlAbi.PROCESS_SIZE);
            if (Status.of(code) == Status.UNSUPPORTED) {
                continue;
            }
            check(code, "list a GPU's processes");
            ByteBuffer rows = NvmlAbi.view(bytes);
            for (int at = 0; at < count[0] * NvmlAbi.PROCESS_SIZE; at += NvmlAbi.PROCESS_SIZE) {
                // A process with both kinds of context is in two lists, with the same memory.
                Key key = new Key(rows.getInt(at), rows.getInt(at + NvmlAbi.PROCESS_INSTANCE));
                memory.merge(key, rows.getLong(at + NvmlAbi.PROCESS_MEMORY), Math::max);
            }
        }
        Map<Integer, IntSummaryStatistics> busy = new HashMap<>();
        boolean known = !memory.isEmpty() && readUtilization(busy);
        return memory.entrySet().stream()
                .map(entry -> row(entry.getKey(), entry.getValue(), known, busy))
                .toList();
    }

    private static Row row(Key key, long memory, boolean known, Map<Integer, IntSummaryStatistics> busy) {
        double percent =
                busy.getOrDefault(key.pid(), new IntSummaryStatistics()).getAverage();
        return new Row(
                key.pid(),
                key.instance() < 0 ? OptionalInt.empty() : OptionalInt.of(key.instance()),
                memory < 0 ? OptionalLong.empty() : OptionalLong.of(memory),
                known ? OptionalInt.of((int) Math.round(percent)) : OptionalInt.empty());
    }

    /** An idle process has no sample, and with no sample at all the driver says NOT_FOUND. */
    private boolean readUtilization(Map<Integer, IntSummaryStatistics> busy) {
        int code = list(Listing.UTILIZATION, NvmlAbi.USE_SIZE);
        if (code != NvmlAbi.SUCCESS) {
            return code == NvmlAbi.NOT_FOUND;
        }
        ByteBuffer rows = NvmlAbi.view(bytes);
        for (int at = 0; at < count[0] * NvmlAbi.USE_SIZE; at += NvmlAbi.USE_SIZE) {
            int percent = rows.getInt(at + NvmlAbi.USE_SM);
            if (percent >= 0 && percent <= 100) {
                busy.computeIfAbsent(rows.getInt(at), pid -> new IntSummaryStatistics())
                        .accept(percent);
            }
            newestMicros = Math.max(newestMicros, rows.getLong(at + NvmlAbi.USE_TIME));
        }
        return true;
    }

    /** Fills the buffer and the count, and grows the buffer when the driver asks for more room. */
    private int list(Listing listing, int rowSize) {
        for (int attempt = 1; ; attempt++) {
            int room = bytes.length / rowSize;
            count[0] = room;
            int code = switch (listing) {
                case COMPUTE -> NvmlFunctions.nvmlDeviceGetComputeRunningProcesses_v3(device.handle, count, bytes);
                case GRAPHICS -> NvmlFunctions.nvmlDeviceGetGraphicsRunningProcesses_v3(device.handle, count, bytes);
                case MPS -> NvmlFunctions.nvmlDeviceGetMPSComputeRunningProcesses_v3(device.handle, count, bytes);
                case UTILIZATION ->
                    NvmlFunctions.nvmlDeviceGetProcessUtilization(device.handle, bytes, count, newestMicros);
            };
            if (code != NvmlAbi.INSUFFICIENT_SIZE || attempt == ATTEMPTS) {
                count[0] = Math.min(count[0], room);
                return code;
            }
            bytes = new byte[(int) Math.min(MAX_ROWS, 2L * Math.max(room, count[0])) * rowSize];
        }
    }
}

package dev.gpuvitals.bindings.nvml;

import static dev.gpuvitals.bindings.nvml.NvmlException.check;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;
import dev.gpuvitals.bindings.nvml.raw.NvmlFunctions;
import java.nio.ByteBuffer;
import java.util.Optional;

/** The Xids of the GPUs that it watches. Any thread may add a GPU; one thread at a time polls. */
public final class XidQueue implements AutoCloseable {
    private static final long XID_EVENT = 8;

    /** One Xid. NVML does not say when it happened. */
    public record Xid(Device device, int code) {}

    private final byte[] bytes = new byte[NvmlAbi.EVENT_SIZE];
    private final ByteBuffer event = NvmlAbi.view(bytes);
    private volatile long set;

    XidQueue(long set) {
        this.set = set;
    }

    /** Call it once for each GPU. */
    public void watch(Device gpu) throws NvmlException {
        check(NvmlFunctions.nvmlDeviceRegisterEvents(gpu.handle, XID_EVENT, set), "watch a GPU for Xids");
    }

    /** The oldest Xid not yet taken. It does not wait for one. */
    public Optional<Xid> poll() {
        if (NvmlFunctions.nvmlEventSetWait_v2(set, bytes, 0) != NvmlAbi.SUCCESS
                || event.getLong(NvmlAbi.EVENT_TYPE) != XID_EVENT) {
            return Optional.empty();
        }
        return Optional.of(new Xid(new Device(event.getLong(0)), (int) event.getLong(NvmlAbi.EVENT_DATA)));
    }

    @Override
    public void close() {
        if (set != 0) {
            NvmlFunctions.nvmlEventSetFree(set);
            set = 0;
        }
    }
}

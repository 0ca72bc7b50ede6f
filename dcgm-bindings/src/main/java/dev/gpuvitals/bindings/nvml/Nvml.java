package dev.gpuvitals.bindings.nvml;

import static dev.gpuvitals.bindings.nvml.NvmlException.check;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;
import dev.gpuvitals.bindings.nvml.raw.NvmlFunctions;
import dev.gpuvitals.bindings.nvml.raw.NvmlLoader;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A session with NVML, which any thread may use. Sessions may overlap, with each other and with DCGM's, but all that
 * are open must be on the same library.
 */
public final class Nvml implements AutoCloseable {
    private final AtomicBoolean closed = new AtomicBoolean();

    private Nvml() {}

    /** Loads and starts the library, given by its path or as {@code libnvidia-ml.so.1}. */
    public static Nvml open(String library) throws NvmlException {
        try {
            NvmlLoader.bind(library);
        } catch (UnsatisfiedLinkError failure) {
            // JNA's first line repeats the name; the dynamic loader's reason is on the second.
            String reason =
                    String.valueOf(failure.getMessage()).lines().limit(2).reduce("", (first, second) -> second);
            throw new NvmlException(Status.NO_LIBRARY, "cannot load " + library + ": " + reason);
        }
        check(NvmlFunctions.nvmlInit_v2(), "start");
        return new Nvml();
    }

    /** The library's version, such as {@code 12.550.163.01}. */
    public String version() throws NvmlException {
        byte[] text = new byte[NvmlAbi.TEXT_SIZE];
        check(NvmlFunctions.nvmlSystemGetNVMLVersion(text, text.length), "tell its version");
        return NvmlAbi.text(text, 0);
    }

    /** The count includes GPUs that are lost, and those that this process may not open. */
    public int deviceCount() throws NvmlException {
        int[] count = new int[1];
        check(NvmlFunctions.nvmlDeviceGetCount_v2(count), "count the GPUs");
        return count[0];
    }

    public Device device(int index) throws NvmlException {
        long[] handle = new long[1];
        check(NvmlFunctions.nvmlDeviceGetHandleByIndex_v2(index, handle), "open GPU " + index);
        return new Device(handle[0]);
    }

    public Device device(String uuid) throws NvmlException {
        long[] handle = new long[1];
        check(NvmlFunctions.nvmlDeviceGetHandleByUUID(uuid, handle), "open " + uuid);
        return new Device(handle[0]);
    }

    /** Makes a queue that no GPU reports to yet. */
    public XidQueue xidQueue() throws NvmlException {
        long[] set = new long[1];
        check(NvmlFunctions.nvmlEventSetCreate(set), "make an event set");
        return new XidQueue(set[0]);
    }

    /** No call of this session may be in flight, and nothing that it made may be used afterwards. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            NvmlFunctions.nvmlShutdown();
        }
    }
}

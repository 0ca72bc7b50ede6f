package dev.gpuvitals.bindings.nvml;

import static dev.gpuvitals.bindings.nvml.NvmlException.check;

import dev.gpuvitals.bindings.nvml.raw.NvmlAbi;
import dev.gpuvitals.bindings.nvml.raw.NvmlFunctions;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * GPU performance monitoring (GPM), which Hopper and later have. A metric is a mean between two snapshots, which must
 * be over 100 ms apart. One thread uses it, and sampling allocates nothing.
 */
public final class Profiler implements AutoCloseable {
    /** Stands for the whole GPU, in place of a GPU instance's id. */
    public static final int WHOLE_GPU = -1;

    private final Device device;
    private final int instance;
    private final int[] metrics;
    private final byte[] bytes = new byte[NvmlAbi.GPM_SIZE];
    private final ByteBuffer request = NvmlAbi.view(bytes);
    private long earlier;
    private long later;
    private boolean primed;
    private boolean measured;

    private Profiler(Device device, int instance, int[] metrics) {
        this.device = device;
        this.instance = instance;
        this.metrics = metrics.clone();
    }

    /** Prepares to measure these {@code NVML_GPM_METRIC_*} ids on a GPU, or on one of its GPU instances. */
    public static Profiler open(Device gpu, int gpuInstanceId, int... metrics) throws NvmlException {
        int[] support = {NvmlAbi.GPM_VERSION, 0};
        check(NvmlFunctions.nvmlGpmQueryDeviceSupport(gpu.handle, support), "profile a GPU");
        check(support[1] == 0 ? NvmlAbi.NOT_SUPPORTED : NvmlAbi.SUCCESS, "profile a GPU");
        Profiler profiler = new Profiler(gpu, gpuInstanceId, metrics);
        try {
            profiler.earlier = allocate();
            profiler.later = allocate();
        } catch (NvmlException failure) {
            profiler.close();
            throw failure;
        }
        return profiler;
    }

    private static long allocate() throws NvmlException {
        long[] sample = new long[1];
        check(NvmlFunctions.nvmlGpmSampleAlloc(sample), "allocate a profiling sample");
        return sample[0];
    }

    /** Takes a snapshot, and works out the metrics since the one before. */
    public Status sample() {
        long spare = earlier;
        earlier = later;
        later = spare;
        Status status = Status.of(
                instance == WHOLE_GPU
                        ? NvmlFunctions.nvmlGpmSampleGet(device.handle, later)
                        : NvmlFunctions.nvmlGpmMigSampleGet(device.handle, instance, later));
        boolean pair = primed;
        primed = status == Status.OK;
        if (primed && pair) {
            status = compare();
        }
        measured = pair && status == Status.OK;
        return status;
    }

    private Status compare() {
        request.putInt(0, NvmlAbi.GPM_VERSION).putInt(NvmlAbi.GPM_COUNT, metrics.length);
        request.putLong(NvmlAbi.GPM_EARLIER, earlier).putLong(NvmlAbi.GPM_LATER, later);
        for (int position = 0; position < metrics.length; position++) {
            request.putInt(start(position), metrics[position]);
        }
        return Status.of(NvmlFunctions.nvmlGpmMetricsGet(bytes));
    }

    /** Whether the latest sample has metrics. The first has none, and neither has the first after a failure. */
    public boolean hasMetrics() {
        return measured;
    }

    /** The status of the metric at this position in the list that {@link #open} was given. */
    public Status status(int position) {
        return measured ? Status.of(request.getInt(start(position) + NvmlAbi.METRIC_RETURN)) : Status.FAILED;
    }

    /** A percentage, or MiB a second. */
    public double value(int position) {
        return request.getDouble(start(position) + NvmlAbi.METRIC_VALUE);
    }

    private int start(int position) {
        return NvmlAbi.GPM_FIRST + Objects.checkIndex(position, metrics.length) * NvmlAbi.METRIC_SIZE;
    }

    @Override
    public void close() {
        for (long sample : new long[] {earlier, later}) {
            if (sample != 0) {
                NvmlFunctions.nvmlGpmSampleFree(sample);
            }
        }
        earlier = 0;
        later = 0;
    }
}

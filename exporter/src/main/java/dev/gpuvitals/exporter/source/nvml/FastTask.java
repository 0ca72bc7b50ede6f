package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.bindings.nvml.Device;
import dev.gpuvitals.bindings.nvml.FieldBatch;
import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.bindings.nvml.Status;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fast lane's work on one GPU. While the GPU is idle, its clock, utilisation and clock events are read once a second
 * and repeated in between, so that each moment weighs the same in a mean. Power is always read, and a rise ends this.
 */
final class FastTask extends DriverTask {
    private static final long RETRY_MILLIS = 1000;
    private static final long IDLE_MILLIS = 1000;
    private static final Set<Integer> STILL_WHEN_IDLE =
            Set.of(FieldIds.SM_CLOCK, FieldIds.GPU_UTIL, FieldIds.CLOCKS_EVENT_REASONS);

    /** More than the sensor's noise, and less than any work draws. */
    private static final double POWER_RISE = 1.05;

    private final Nvml nvml;
    private final String uuid;
    private volatile List<Integer> wanted = List.of();
    private List<Integer> fields = List.of();
    private GpuReaders readings = new GpuReaders();
    private GpuReaders stillWhenIdle = new GpuReaders();
    private @Nullable DeviceSeries power;
    private @Nullable DeviceSeries utilization;
    private long idleUntil = Long.MIN_VALUE;
    private double idleWatts;
    private long activeAt;
    private long notBefore = Long.MIN_VALUE;

    // The thread that runs the rounds owns these even while the task is busy.
    private int position;
    long readAtMillis;

    FastTask(Nvml nvml, String uuid) {
        this.nvml = nvml;
        this.uuid = uuid;
    }

    void plan(List<Integer> fastFields, int gpuPosition) {
        wanted = fastFields;
        position = gpuPosition;
    }

    @Override
    void run(ReadTime now) {
        if (now.millis >= notBefore && !(attach() && readings.read(now) == Status.OK && readUnlessIdle(now))) {
            fields = List.of();
            notBefore = now.millis + RETRY_MILLIS;
        }
    }

    private boolean readUnlessIdle(ReadTime now) {
        double watts = power == null ? Double.NaN : power.number();
        if (now.millis < idleUntil && watts <= idleWatts * POWER_RISE) {
            stillWhenIdle.repeat(now);
            return true;
        }
        Status status = stillWhenIdle.read(now);
        // Utilisation is a mean over up to a second, so it lags that far behind a rise.
        if (!(watts <= idleWatts * POWER_RISE && utilization != null && utilization.number() == 0)) {
            activeAt = now.millis;
        }
        idleUntil = now.millis - activeAt > 2 * IDLE_MILLIS ? now.millis + IDLE_MILLIS : Long.MIN_VALUE;
        idleWatts = watts;
        return status == Status.OK;
    }

    /** Whether the latest round read the GPU. */
    boolean isReading() {
        return !fields.isEmpty();
    }

    private boolean attach() {
        List<Integer> next = wanted;
        if (next.equals(fields)) {
            return true;
        }
        try {
            Device device = nvml.device(uuid);
            List<DeviceSeries> series = new ArrayList<>();
            List<DeviceSeries> still = new ArrayList<>();
            power = null;
            utilization = null;
            for (int field : next) {
                FieldSource recipe = field == FieldIds.POWER_USAGE ? power(device) : FieldTable.ofGpu(field);
                if (field != FieldIds.XID_ERRORS && !(recipe instanceof FieldSource.Text)) {
                    DeviceSeries one = new DeviceSeries(field, recipe, 0, 0);
                    (STILL_WHEN_IDLE.contains(field) ? still : series).add(one);
                    power = field == FieldIds.POWER_USAGE || field == FieldIds.POWER_USAGE_INSTANT ? one : power;
                    utilization = field == FieldIds.GPU_UTIL ? one : utilization;
                }
            }
            readings.close();
            readings = new GpuReaders();
            readings.add(device, series);
            stillWhenIdle = new GpuReaders();
            stillWhenIdle.add(device, still);
            idleUntil = Long.MIN_VALUE;
            idleWatts = 0;
            fields = next;
            return true;
        } catch (NvmlException unreachable) {
            return false;
        }
    }

    /** On recent GPUs the usual reading is a mean over a second, which would flatten the spikes that we look for. */
    private static FieldSource power(Device device) {
        FieldSource.Batched instant = (FieldSource.Batched) FieldTable.ofGpu(FieldIds.POWER_USAGE_INSTANT);
        FieldBatch trial = new FieldBatch(1);
        int at = trial.add(instant.id(), instant.scope());
        trial.read(device);
        return trial.status(at) == Status.OK ? instant : FieldTable.ofGpu(FieldIds.POWER_USAGE);
    }

    void publish(SampleWriter writer, SampleSink sink) {
        if (!isBusy()) {
            readings.publish(position, false, writer, sink);
            stillWhenIdle.publish(position, false, writer, sink);
        }
    }
}

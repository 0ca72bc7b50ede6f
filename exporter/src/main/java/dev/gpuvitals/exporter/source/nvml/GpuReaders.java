package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Answer;
import dev.gpuvitals.bindings.nvml.Device;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.bindings.nvml.Profiler;
import dev.gpuvitals.bindings.nvml.Query;
import dev.gpuvitals.bindings.nvml.Status;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** All the series of one GPU and its parts, grouped into the fewest calls. It belongs to a {@link DriverTask}. */
final class GpuReaders implements AutoCloseable {
    private final Answer answer = new Answer();
    private final List<DeviceSeries> series = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();

    /** Adds series of a whole GPU. */
    void add(Device gpu, List<DeviceSeries> added) {
        add(gpu, gpu, Profiler.WHOLE_GPU, added);
    }

    /** Adds series of a GPU instance, which is read through a MIG device and profiled through its GPU. */
    void add(Device gpu, Device device, int instanceId, List<DeviceSeries> added) {
        Map<Query, List<DeviceSeries>> asked = new EnumMap<>(Query.class);
        Map<Long, List<DeviceSeries>> profiled = new TreeMap<>();
        List<DeviceSeries> batched = new ArrayList<>();
        for (DeviceSeries one : added) {
            if (one.recipe instanceof FieldSource.Asked recipe) {
                asked.computeIfAbsent(recipe.query(), key -> new ArrayList<>()).add(one);
            } else if (one.recipe instanceof FieldSource.Profiled) {
                profiled.computeIfAbsent(one.restMillis, key -> new ArrayList<>())
                        .add(one);
            } else if (one.recipe instanceof FieldSource.Batched || one.recipe instanceof FieldSource.Traffic) {
                batched.add(one);
            } else {
                readers.add(now -> one.isDue(now) ? readAlone(device, one, now) : Status.OK);
            }
        }
        asked.forEach((query, group) -> readers.add(new QueryReader(device, query, answer, group)));
        if (!batched.isEmpty()) {
            readers.add(new BatchReader(device, batched));
        }
        profiled.values().forEach(group -> readers.add(new ProfileReader(gpu, instanceId, group)));
        series.addAll(added);
    }

    private Status readAlone(Device device, DeviceSeries one, ReadTime now) {
        Status status = Status.UNSUPPORTED;
        if (one.recipe instanceof FieldSource.LinkErrors recipe) {
            status = device.read(recipe.link(), recipe.kind(), answer);
            if (status == Status.OK) {
                one.set(now, FieldSource.Unit.SAME, answer.get(0));
                return status;
            }
        } else if (one.recipe instanceof FieldSource.Text recipe) {
            try {
                one.setText(now, device.text(recipe.property()));
                return Status.OK;
            } catch (NvmlException failure) {
                status = failure.status();
            }
        }
        one.fail(now, status);
        return status;
    }

    /** Reads what is due. Returns OK, or why the GPU cannot be read; then every series is blank. */
    Status read(ReadTime now) {
        for (int i = 0; i < readers.size(); i++) {
            Status status = readers.get(i).read(now);
            if (Reader.isFatal(status)) {
                blank(now);
                return status;
            }
        }
        return Status.OK;
    }

    /** Has each value sent again, as of now. */
    void repeat(ReadTime now) {
        for (int i = 0; i < series.size(); i++) {
            series.get(i).repeat(now);
        }
    }

    /** Makes these fields due, unless they have just been read. */
    void hurry(Set<Integer> fields, ReadTime now) {
        for (DeviceSeries one : series) {
            if (fields.contains(one.field)) {
                one.hurry(now);
            }
        }
    }

    void blank(ReadTime now) {
        for (DeviceSeries one : series) {
            one.fail(now, Status.FAILED);
        }
    }

    void publish(int gpuPosition, boolean everything, SampleWriter writer, SampleSink sink) {
        for (int i = 0; i < series.size(); i++) {
            series.get(i).publish(gpuPosition, everything, writer, sink);
        }
    }

    @Override
    public void close() {
        readers.forEach(Reader::close);
    }
}

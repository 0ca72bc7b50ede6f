package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Answer;
import dev.gpuvitals.bindings.nvml.Device;
import dev.gpuvitals.bindings.nvml.MigLayout;
import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.bindings.nvml.Property;
import dev.gpuvitals.bindings.nvml.Query;
import dev.gpuvitals.bindings.nvml.Status;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SampleWriter;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sampler's work on one GPU: find it and its parts, read its fields, and notice when it is lost or back. */
final class GpuTask extends DriverTask {
    static final long SURVEY_MILLIS = 5000;

    private final Nvml nvml;
    private final int index;
    private final XidTask xids;
    private final Answer answer = new Answer();

    private @Nullable SamplingPlan plan;
    private @Nullable GpuLayout board;
    private boolean stale;
    private volatile boolean asked;
    private List<Entity> entities = List.of();
    private GpuReaders readings = new GpuReaders();
    private long nextSurvey = Long.MIN_VALUE;
    private Status status = Status.OK;
    private String trouble = "";
    private volatile boolean lost;

    // The thread that runs the rounds owns these even while the task is busy.
    private List<Entity> listed = List.of();
    private int position;
    private boolean forgotten;
    private boolean reportedLost;
    private boolean owesAnswer;

    GpuTask(Nvml nvml, int index, XidTask xids) {
        this.nvml = nvml;
        this.index = index;
        this.xids = xids;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing two plans field by field in each tick would be waste.
    void plan(SamplingPlan next) {
        if (next != plan) {
            plan = next;
            stale = true;
            nextSurvey = Long.MIN_VALUE;
        }
    }

    /** Has the next run read the fields on demand too. The task may be busy. */
    void ask() {
        asked = true;
        owesAnswer = true;
    }

    /** Whether what was asked for has yet to be published. */
    boolean owesAnswer() {
        return owesAnswer;
    }

    @Override
    void run(ReadTime now) {
        if (plan == null) {
            return;
        }
        status = now.millis >= nextSurvey || status != Status.OK ? survey(plan, now) : Status.OK;
        if (asked) {
            asked = false;
            readings.hurry(plan.onDemand(), now);
        }
        if (status == Status.OK) {
            status = readings.read(now);
        } else {
            readings.blank(now);
        }
        // Only a good read ends a loss: another kind of error proves nothing.
        lost = status == Status.GPU_LOST || (lost && status != Status.OK);
        if (lost && board == null) {
            entities = List.of(new Entity.Gpu(index, "", "", "", -1));
        }
    }

    private Status survey(SamplingPlan wanted, ReadTime now) {
        nextSurvey = now.millis + SURVEY_MILLIS;
        try {
            GpuLayout found = look(wanted);
            if (stale || !found.equals(board)) {
                readings.close();
                readings = found.readings(wanted);
                entities = found.entities();
                board = found;
                stale = false;
            }
            xids.watch(found.device(), index);
            return Status.OK;
        } catch (NvmlException failure) {
            trouble = String.valueOf(failure.getMessage());
            return failure.status();
        }
    }

    private GpuLayout look(SamplingPlan wanted) throws NvmlException {
        Device device = nvml.device(index);
        GpuLayout known = board != null && board.device().equals(device) ? board : identify(device);
        try {
            boolean links = wanted.fields().keySet().stream().anyMatch(FieldTable::isOfLink);
            return new GpuLayout(device, known.gpu(), device.migLayout(), links ? device.activeLinks() : List.of());
        } catch (NvmlException failure) {
            // A layout that changes while it is read gives errors. The GPU's own fields say whether it is well.
            return known;
        }
    }

    private GpuLayout identify(Device device) throws NvmlException {
        int minor = device.read(Query.MINOR_NUMBER, answer) == Status.OK ? (int) answer.get(0) : -1;
        Entity.Gpu gpu = new Entity.Gpu(
                index, device.text(Property.UUID), device.text(Property.PCI_BUS_ID), device.text(Property.NAME), minor);
        return new GpuLayout(device, gpu, MigLayout.OFF, List.of());
    }

    boolean isLost() {
        return lost;
    }

    Status status() {
        return status;
    }

    /** Why the GPU could not be opened. */
    String trouble() {
        return trouble;
    }

    boolean entitiesChanged() {
        return !isBusy() && !entities.equals(listed);
    }

    /** Adds its entities to a new list. The receiver drops its old values then, so all are sent again. */
    void list(List<Entity> all) {
        if (!isBusy()) {
            listed = entities;
        }
        position = all.size();
        all.addAll(listed);
        forgotten = true;
        reportedLost = false;
    }

    void publish(SampleWriter writer, SampleSink sink) {
        boolean lostNow = lost;
        if (lostNow != reportedLost && !listed.isEmpty()) {
            reportedLost = lostNow;
            sink.event(new SourceEvent.GpuLost(index, lostNow));
        }
        if (!isBusy() && entities.equals(listed)) {
            readings.publish(position, forgotten, writer, sink);
            forgotten = false;
            owesAnswer &= asked;
        }
    }

    void close() {
        readings.close();
    }
}

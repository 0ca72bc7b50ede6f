package dev.gpuvitals.exporter.pipe;

import dev.gpuvitals.exporter.sample.SamplingPlan;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans on their way to the worker. Only the agent can write to that pipe, so they need no frame. */
public final class PlanCodec {
    /** The byte before each plan. */
    public static final int PLAN = 'p';

    /** The byte that asks for the fields on demand. */
    public static final int REFRESH = 'r';

    private PlanCodec() {}

    public static void write(SamplingPlan plan, DataOutput out) throws IOException {
        out.writeLong(plan.tick().toNanos());
        out.writeInt(plan.fields().size());
        for (Map.Entry<Integer, Duration> field : plan.fields().entrySet()) {
            out.writeChar(field.getKey());
            out.writeLong(field.getValue().toNanos());
        }
        out.writeLong(plan.fastInterval().toNanos());
        out.writeInt(plan.fastFields().size());
        for (int field : plan.fastFields()) {
            out.writeChar(field);
        }
        out.writeBoolean(plan.processes());
        out.writeBoolean(plan.peerLinks());
        out.writeBoolean(plan.policies());
        out.writeInt(plan.onDemand().size());
        for (int field : plan.onDemand()) {
            out.writeChar(field);
        }
    }

    /** Waits for a plan; the end of the stream is an {@link java.io.EOFException}. */
    public static SamplingPlan read(DataInput in) throws IOException {
        Duration tick = Duration.ofNanos(in.readLong());
        Map<Integer, Duration> fields = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            fields.put(in.readUnsignedShort(), Duration.ofNanos(in.readLong()));
        }
        Duration fastInterval = Duration.ofNanos(in.readLong());
        List<Integer> fastFields = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            fastFields.add(in.readUnsignedShort());
        }
        SamplingPlan plan = new SamplingPlan(
                tick, fields, fastInterval, fastFields, in.readBoolean(), in.readBoolean(), in.readBoolean());
        Set<Integer> onDemand = new HashSet<>();
        for (int left = in.readInt(); left > 0; left--) {
            onDemand.add(in.readUnsignedShort());
        }
        return plan.withOnDemand(onDemand);
    }
}

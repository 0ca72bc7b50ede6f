package dev.gpuvitals.exporter.source.dcgm;

import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.DcgmException;
import dev.gpuvitals.bindings.dcgm.EntityId;
import dev.gpuvitals.bindings.dcgm.ValueReader;
import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reports each Xid once. The latest value shows only the last of a burst, or a blank laid over it, so when its time
 * changes the history is read. DCGM files the Xid of a MIG instance under that instance alone.
 */
final class XidFeed {
    private final Dcgm dcgm;
    private final SampleSink sink;
    private final Map<EntityId, Long> lastReported = new HashMap<>();
    private List<Member> members = List.of();
    private long[] latest = {};
    private long[] examined = {};

    XidFeed(Dcgm dcgm, SampleSink sink) {
        this.dcgm = dcgm;
        this.sink = sink;
    }

    void follow(List<Member> discovered) {
        members = discovered;
        latest = new long[members.size()];
        examined = new long[members.size()];
    }

    void saw(int position, long micros) {
        latest[position] = micros;
    }

    void report() throws DcgmException {
        for (int i = 0; i < latest.length; i++) {
            if (latest[i] != examined[i] && report(members.get(i))) {
                examined[i] = latest[i];
            }
        }
    }

    private boolean report(Member member) throws DcgmException {
        try {
            long since = lastReported.getOrDefault(member.id(), 0L) + 1;
            for (ValueReader.Past xid : dcgm.values().history(member.id(), FieldIds.XID_ERRORS, since)) {
                lastReported.put(member.id(), xid.micros());
                if (xid.value() > 0) { // Some releases store 0 for "none yet".
                    sink.event(new SourceEvent.Xid(member.gpu(), (int) xid.value(), xid.micros()));
                }
            }
            return true;
        } catch (DcgmException failure) {
            failure.rethrowIfDisconnected();
            return false;
        }
    }
}

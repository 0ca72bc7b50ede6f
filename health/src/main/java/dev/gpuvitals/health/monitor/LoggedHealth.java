package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.KernelEvent;
import dev.gpuvitals.health.kernel.KmsgCursor;
import dev.gpuvitals.health.kernel.KmsgEntry;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.kernel.XidCatalog;
import dev.gpuvitals.health.model.PciAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** What this boot's kernel log and the source's Xids say, and how far they have been read. One thread owns it. */
final class LoggedHealth {
    /** A fault logged this long before anyone looked may have been cured. */
    private static final Duration OLD = Duration.ofHours(1);

    /** How much later than the log the source may date an Xid, across a restart of the agent. */
    private static final Duration SOURCE_DELAY = Duration.ofMinutes(15);

    private final FaultLedger ledger;
    private final XidPairing pairing;
    private final Consumer<XidSighting> sightings;
    private final String bootId;
    private final Moment start;
    private final Moment firstRun;
    private final Instant historyTaken;
    private KmsgCursor cursor;
    private Instant lastXid;

    /**
     * Goes on from a snapshot.
     *
     * @param saved of this boot, or with no boot if there was no earlier run
     */
    LoggedHealth(Snapshot saved, String bootId, Moment start, FaultLedger ledger, Consumer<XidSighting> sightings) {
        this.ledger = ledger;
        this.sightings = sightings;
        this.bootId = bootId;
        this.start = start;
        pairing = new XidPairing(start);
        Snapshot.Boot boot = saved.boot();
        firstRun = boot == null ? start : start.backTo(boot.firstRunMicros());
        lastXid = boot == null ? Instant.EPOCH : boot.lastXid();
        historyTaken = lastXid;
        cursor = saved.cursor();
        saved.faults().forEach(ledger::restore);
    }

    /** Takes a record of the log, and tells whether it was more than a repeat. */
    boolean record(KmsgEntry entry, Moment now) {
        // The log's clock drifts from the uptime, so a record that was seen arriving is dated by its arrival.
        Moment at = entry.live() ? now : now.backTo(entry.source().micros());
        KernelEvent event = entry.event();
        cursor = new KmsgCursor(entry.source().sequence(), entry.source().micros());
        PciAddress gpu = event.pci();
        boolean textCameLate = false;
        if (event.kind() == KernelEvent.Kind.XID && gpu != null) {
            if (!pairing.isTwinFromLog(gpu, event.code(), at, now)) {
                count(gpu, event.code(), at);
            } else if (FaultLedger.needsText(event.code())) {
                ledger.withdraw(KernelEvent.xid(gpu, event.code()));
                textCameLate = true;
            }
        }
        return ledger.record(event, at, isOld(at)) || textCameLate;
    }

    /** Takes an Xid from the telemetry source, and tells whether it was more than a repeat. */
    boolean record(SourceXids.Reported xid, Moment now) {
        if (wasTakenBeforeTheStart(xid)) {
            return false;
        }
        lastXid = xid.stamp().isAfter(lastXid) ? xid.stamp() : lastXid;
        if (pairing.isTwinFromSource(xid.gpu(), xid.code(), xid.at(), now)) {
            return false;
        }
        count(xid.gpu(), xid.code(), xid.at());
        return ledger.record(KernelEvent.xid(xid.gpu(), xid.code()), xid.at(), isOld(xid.at()));
    }

    /** Says that the log cannot be read, or has lost records. */
    void logHasGap(Moment now) {
        pairing.logHasGap(now);
    }

    /** Releases what has aged out or is proven cured, and tells whether anything was. */
    boolean release(LiveEvidence live, Moment now) {
        boolean expired = ledger.expire(now, firstRun, live::agrees);
        return ledger.proveResets(live.telemetry(), now) || expired;
    }

    FaultLedger ledger() {
        return ledger;
    }

    KmsgCursor cursor() {
        return cursor;
    }

    Snapshot.Boot boot() {
        return new Snapshot.Boot(bootId, firstRun.micros(), lastXid);
    }

    /** A remote DCGM outlives the agent, and tells its history again after each start, dated by its own clock. */
    private boolean wasTakenBeforeTheStart(SourceXids.Reported xid) {
        if (xid.at().micros() >= start.micros()) {
            return xid.stamp().isAfter(xid.at().wall()) && !xid.stamp().isAfter(historyTaken);
        }
        // The last run may have ended between a record and its twin. If this is a new Xid, the log has it too.
        Duration margin = pairing.hasSeenGap() ? XidPairing.WINDOW : SOURCE_DELAY;
        return xid.at().micros() < 0 || xid.stamp().isBefore(historyTaken.plus(margin));
    }

    private boolean isOld(Moment at) {
        return firstRun.since(at).compareTo(OLD) > 0;
    }

    private void count(PciAddress gpu, int code, Moment at) {
        lastXid = at.wall().isAfter(lastXid) ? at.wall() : lastXid;
        sightings.accept(
                new XidSighting(gpu, code, XidCatalog.classOf(code), at.wall(), at.micros() >= start.micros()));
    }
}

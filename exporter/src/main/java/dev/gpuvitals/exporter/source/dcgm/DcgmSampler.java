package dev.gpuvitals.exporter.source.dcgm;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.bindings.dcgm.Dcgm;
import dev.gpuvitals.bindings.dcgm.DcgmException;
import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.bindings.dcgm.EntityId;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.Sampler;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceDownException;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceEvent.Cause;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Samples through DCGM. A usual tick is two calls: one update of an embedded engine, and one read of its cache. It
 * announces nothing until the engine's values are known to be current, which takes a second poll if the engine's clock
 * differs from ours.
 */
public final class DcgmSampler implements Sampler {
    private final Dcgm dcgm;
    private final SampleSink sink;
    private final LongSupplier nanoClock;
    private final Discovery discovery;
    private final EngineLiveness liveness;
    private final XidFeed xids;
    private final HealthWatchFeed health;
    private final PolicyFeed policies;
    private final PeriodTimer rediscovery = new PeriodTimer(Duration.ofSeconds(5));
    private final PeriodTimer rewatch = new PeriodTimer(Duration.ofMinutes(1));
    private final PeriodTimer healthStart = new PeriodTimer(Duration.ofMinutes(1));
    private final PeriodTimer healthCheck = new PeriodTimer(Duration.ofSeconds(5));
    private final PeriodTimer peerCheck = new PeriodTimer(Duration.ofSeconds(30));
    private final PeriodTimer policyCheck = new PeriodTimer(Duration.ofSeconds(5));
    private @Nullable WantedFields demand;
    private Set<EntityFamily> families = Set.of();
    private List<Member> members = List.of();
    private EntityBatch[] batches = {};
    private ValueSender sender;
    private boolean announced;

    DcgmSampler(
            Dcgm dcgm,
            SampleSink sink,
            Duration patience,
            IntPredicate lostToDriver,
            LongSupplier nanoClock,
            InstantSource wallClock)
            throws SourceDownException {
        this.dcgm = dcgm;
        this.sink = sink;
        this.nanoClock = nanoClock;
        discovery = new Discovery(dcgm);
        liveness = new EngineLiveness(dcgm, sink, wallClock, patience, lostToDriver);
        xids = new XidFeed(dcgm, sink);
        health = new HealthWatchFeed(dcgm, sink);
        policies = new PolicyFeed(dcgm, sink);
        sender = new ValueSender(sink, members);
        try {
            if (discovery.scan(families).isEmpty()) {
                throw discovery.nameless().isEmpty()
                        ? new SourceDownException(Cause.NO_DRIVER, "DCGM lists no GPU")
                        : new SourceDownException(Cause.FAILED, EngineLiveness.NO_VALUES);
            }
        } catch (DcgmException failure) {
            throw down(failure, dcgm.address());
        }
    }

    /**
     * Takes over an engine, and closes it if it has no GPU to read.
     *
     * @param patience how long the values of a remote engine may stand still before its driver counts as hung
     * @param lostToDriver is asked about a GPU whose values are blank, since DCGM 3.3 never calls one lost
     */
    public static DcgmSampler open(Dcgm dcgm, SampleSink sink, Duration patience, IntPredicate lostToDriver)
            throws SourceDownException {
        try {
            return new DcgmSampler(dcgm, sink, patience, lostToDriver, System::nanoTime, InstantSource.system());
        } catch (SourceDownException down) {
            dcgm.close();
            throw down;
        }
    }

    /**
     * Does the part of a first poll that needs no library: reading the field catalog, and linking the comparisons of
     * records, which the JVM generates on first use. A worker has time for it while the agent starts.
     */
    @SuppressWarnings("ModifiedButNotUsed") // Adding is what compares them.
    public static void warmUp() {
        Duration second = Duration.ofSeconds(1);
        SamplingPlan plan = new SamplingPlan(second, Map.of(), second, List.of(), false, false);
        new WantedFields(plan, true).families();
        Set<Object> records = new HashSet<>();
        for (int twice = 0; twice < 2; twice++) {
            records.add(new Member(new Entity.Gpu(0, "", "", "", 0), EntityId.gpu(0)));
            records.add(new EntityBatch.BatchKey(EntityFamily.GPU, "", false));
            records.add(new FieldWatches.Lane(second, false));
        }
    }

    /** What a failed call means for the source. */
    public static SourceDownException down(DcgmException failure, Optional<EngineAddress> engine) {
        if (failure.kind() == DcgmException.Kind.NO_LIBRARY) {
            return new SourceDownException(Cause.NO_LIBRARY, String.valueOf(failure.getMessage()));
        }
        return engine.isPresent() && failure.kind() == DcgmException.Kind.DISCONNECTED
                ? new SourceDownException(
                        Cause.ENGINE_UNREACHABLE, "nv-hostengine cannot be reached at " + engine.get())
                : new SourceDownException(Cause.FAILED, "DCGM failed in " + failure.getMessage());
    }

    @Override
    public void plan(SamplingPlan plan) {
        demand = new WantedFields(plan, dcgm.isEmbedded());
        families = demand.families();
        rediscovery.hurry();
        rewatch.hurry();
        peerCheck.hurry();
        policyCheck.hurry();
    }

    @Override
    public void poll() throws SourceDownException {
        try {
            poll(requireNonNull(demand, "poll before plan"), nanoClock.getAsLong());
        } catch (DcgmException failure) {
            throw down(failure, dcgm.address());
        }
    }

    @Override
    public void refresh() throws SourceDownException {
        try {
            boolean any = false;
            for (EntityBatch batch : batches) {
                any |= announced && batch.ask();
            }
            if (any) {
                dcgm.update();
                for (EntityBatch batch : batches) {
                    batch.answer(nanoClock.getAsLong());
                }
                sender.flush();
            }
        } catch (DcgmException failure) {
            throw down(failure, dcgm.address());
        }
    }

    @Override
    public void close() {
        dcgm.close();
    }

    private void poll(WantedFields wanted, long now) throws DcgmException, SourceDownException {
        if (rediscovery.take(now)) {
            adopt(discovery.scan(families));
            for (EntityBatch batch : batches) {
                if (batch.admitRefused()) {
                    rewatch.hurry();
                }
            }
        }
        if (rewatch.take(now)) {
            for (EntityBatch batch : batches) {
                batch.apply(wanted);
            }
        }
        if (dcgm.isEmbedded()) {
            dcgm.update();
        }
        if (!liveness.prove()) {
            liveness.check(wanted.tick());
            return;
        }
        announce();
        for (EntityBatch batch : batches) {
            batch.read(now);
            if (batch.isOutdated()) {
                rewatch.hurry();
            }
        }
        sender.flush();
        xids.report();
        liveness.check(wanted.tick());
        if (healthStart.take(now)) {
            health.start();
        }
        if (healthCheck.take(now)) {
            health.reportComplaints();
        }
        if (wanted.plan().peerLinks() && peerCheck.take(now)) {
            health.reportPeers();
        }
        if (wanted.plan().policies() && policyCheck.take(now)) {
            policies.report();
        }
    }

    private void adopt(List<Member> found) throws DcgmException {
        if (found.equals(members)) {
            return;
        }

        members = found;
        sender = new ValueSender(sink, members);
        batches = EntityBatch.replace(batches, dcgm, members, sender, liveness, xids);
        liveness.follow(members);
        xids.follow(members);
        health.follow(members);
        announced = false;
        List.of(rewatch, healthStart, healthCheck, peerCheck).forEach(PeriodTimer::hurry);
    }

    private void announce() {
        if (!announced) {
            announced = true;
            String note = (dcgm.isEmbedded() ? "embedded DCGM " : "nv-hostengine ") + dcgm.version();
            if (!discovery.nameless().isEmpty()) {
                note += "; the driver does not answer for GPU " + discovery.nameless();
            }
            sink.event(new SourceEvent.Discovered(
                    SourceKind.DCGM, note, members.stream().map(Member::entity).toList()));
        }
    }
}

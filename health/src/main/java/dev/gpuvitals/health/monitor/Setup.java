package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.GpuRoster;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.FaultLedger;
import dev.gpuvitals.health.kernel.KmsgReader;
import dev.gpuvitals.health.model.Finding;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the agent and {@code doctor} both start from.
 *
 * @param saved what still holds of the journal
 * @param checks all of them, those switched off too
 */
record Setup(
        HostRoot host,
        HealthSettings settings,
        Observation.Mode mode,
        ThisBoot boot,
        Snapshot saved,
        Roster roster,
        KernelLogCheck kernelLog,
        List<Check> checks) {

    static Setup of(
            HostRoot host,
            HealthSettings settings,
            Observation.Mode mode,
            ThisBoot boot,
            Snapshot journal,
            Function<GpuRoster, List<Check>> polled) {
        Snapshot saved = boot.adopt(journal);
        Roster roster = new Roster(saved.gpus());
        KernelLogCheck kernelLog = new KernelLogCheck(roster);
        List<Check> checks = Stream.concat(Stream.of(kernelLog), polled.apply(roster).stream())
                .toList();
        return new Setup(host, settings, mode, boot, saved, roster, kernelLog, checks);
    }

    boolean isOn(String check) {
        return !settings.disabledChecks().contains(check);
    }

    List<Check> running() {
        return checks.stream().filter(check -> isOn(check.spec().name())).toList();
    }

    LoggedHealth logged(FaultLedger.Releases released, Consumer<XidSighting> sightings) {
        FaultLedger ledger = mode == Observation.Mode.CONTINUOUS
                ? new FaultLedger(settings.xidSeverities(), released)
                : FaultLedger.forOneLook(settings.xidSeverities(), released);
        return new LoggedHealth(saved, boot.id(), boot.start(), ledger, sightings);
    }

    KmsgReader reader(Runnable wake) {
        return new KmsgReader(host, saved.cursor(), settings.kmsgDrill(), wake);
    }

    Observation observe(
            Instant now,
            Telemetry telemetry,
            ClusterFacts cluster,
            LoggedHealth logged,
            Map<String, List<Finding>> standing) {
        return new Observation(
                host,
                now,
                mode,
                settings.checks(),
                telemetry,
                cluster,
                logged.ledger().containedErrors(),
                standing,
                settings.xidSeverities());
    }
}

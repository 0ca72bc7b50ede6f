package dev.gpuvitals.health.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultLedgerTest {
    private static final PciAddress GPU = new PciAddress(0, 0xca, 0);
    private static final Moment START = new Moment(Instant.parse("2026-01-01T00:00:00Z"), 0);
    private static final KernelEvent LOAD =
            new KernelEvent(KernelEvent.Kind.MODULE_LOAD, KernelEvent.NO_CODE, null, "NVRM: loading");

    private final FaultLedger ledger = new FaultLedger(Map.of(), FaultLedger.Releases.UNHEARD);

    @Test
    void noticesAgeOutAfterAnHourWarningsAfterADayAndCriticalFaultsNever() {
        Stream.of(31, 63, 48).forEach(code -> ledger.record(KernelEvent.xid(GPU, code), START, false));
        assertThat(codesAfter(Duration.ofMinutes(59))).containsExactly(31, 63, 48);
        assertThat(codesAfter(Duration.ofHours(1))).containsExactly(63, 48);
        ledger.record(KernelEvent.xid(GPU, 63), START.plus(Duration.ofHours(2)), false);
        assertThat(codesAfter(Duration.ofHours(25))).containsExactly(63, 48);
        assertThat(codesAfter(Duration.ofDays(400))).containsExactly(48);
    }

    @Test
    void anOldFaultIsAWarningForADayUnlessItRecurs() {
        Stream.of(48, 79).forEach(code -> ledger.record(KernelEvent.xid(GPU, code), START, true));
        assertThat(ledger.findings(fault -> false))
                .extracting(Finding::severity)
                .containsOnly(Severity.WARNING);
        assertThat(ledger.findings(fault -> GPU.equals(fault.pci())))
                .extracting(Finding::severity)
                .containsOnly(Severity.CRITICAL);
        assertThat(ledger.record(KernelEvent.xid(GPU, 79), START, false)).isTrue();
        assertThat(codesAfter(Duration.ofHours(24))).containsExactly(79);
    }

    @Test
    void aResetIsProvenByALaterModuleLoadAndThenFreshSamples() {
        Moment later = START.plus(Duration.ofMinutes(1));
        ledger.record(KernelEvent.xid(GPU, 119), START, false);
        assertThat(ledger.proveResets(telemetry(Telemetry.Presence.UP), later))
                .as("samples alone")
                .isFalse();
        ledger.record(LOAD, START, false);
        assertThat(ledger.proveResets(telemetry(Telemetry.Presence.SILENT), later))
                .as("a load alone")
                .isFalse();
        assertThat(ledger.proveResets(telemetry(Telemetry.Presence.UP), START))
                .as("samples from before")
                .isFalse();
        ledger.record(KernelEvent.xid(GPU, 119), START, false);
        assertThat(ledger.proveResets(telemetry(Telemetry.Presence.UP), later))
                .as("it recurred")
                .isFalse();
        ledger.record(LOAD, START, false);
        assertThat(ledger.proveResets(telemetry(Telemetry.Presence.UP), later)).isTrue();
    }

    @Test
    void aFloodOfDistinctCodesNeverPushesOutACriticalFault() {
        ledger.record(KernelEvent.xid(GPU, 79), START, false);
        IntStream.range(1000, 3000).forEach(code -> ledger.record(KernelEvent.xid(GPU, code), START, false));
        assertThat(codesAfter(Duration.ZERO)).hasSize(FaultLedger.MAX_FAULTS).contains(79);
    }

    private List<Integer> codesAfter(Duration time) {
        ledger.expire(START.plus(time), START, fault -> false);
        return ledger.faults().stream().map(fault -> fault.event().code()).toList();
    }

    private static Telemetry telemetry(Telemetry.Presence presence) {
        Telemetry.Gpu gpu = new Telemetry.Gpu(0, "GPU-0", GPU, "A100", presence, Map.of(), List.of());
        return new Telemetry(Telemetry.State.UP, "", Duration.ZERO, List.of(gpu));
    }
}

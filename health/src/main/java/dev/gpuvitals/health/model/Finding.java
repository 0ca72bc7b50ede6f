package dev.gpuvitals.health.model;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong. Anyone may read the message and the remedy, so text from logs, process names and other
 * tenants' details go in the evidence and the workloads, which only trusted clients get.
 *
 * @param pci the GPU or switch, if it is about one
 * @param causedBy the reason of the finding that explains this one; null on a root cause
 * @param workloads who was using the GPU, as {@code namespace/pod} or a job's name
 */
public record Finding(
        Reason reason,
        Severity severity,
        @Nullable PciAddress pci,
        Instant since,
        String message,
        List<String> evidence,
        String remedy,
        @Nullable Reason causedBy,
        List<String> workloads) {

    public Finding {
        evidence = List.copyOf(evidence);
        workloads = List.copyOf(workloads);
    }

    /** A finding as a check reports it: about the whole node until {@link #on} names a device. */
    public static Finding of(
            Reason reason, Severity severity, Instant since, String message, List<String> evidence, String remedy) {
        return new Finding(reason, severity, null, since, message, evidence, remedy, null, List.of());
    }

    public Finding on(@Nullable PciAddress device) {
        return new Finding(reason, severity, device, since, message, evidence, remedy, causedBy, workloads);
    }

    public Finding withSince(Instant start) {
        return new Finding(reason, severity, pci, start, message, evidence, remedy, causedBy, workloads);
    }

    public Finding withCause(@Nullable Reason cause) {
        return new Finding(reason, severity, pci, since, message, evidence, remedy, cause, workloads);
    }

    public Finding withWorkloads(List<String> names) {
        return new Finding(reason, severity, pci, since, message, evidence, remedy, causedBy, names);
    }

    public boolean isRootCause() {
        return causedBy == null;
    }

    public Key key() {
        return new Key(reason, pci);
    }

    /** What makes two findings the same one over time. */
    public record Key(Reason reason, @Nullable PciAddress pci) {}
}

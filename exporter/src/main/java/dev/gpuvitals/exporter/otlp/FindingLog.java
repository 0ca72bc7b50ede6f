package dev.gpuvitals.exporter.otlp;

import dev.gpuvitals.health.model.Finding;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.logs.LogRecordBuilder;
import io.opentelemetry.api.logs.Logger;
import io.opentelemetry.api.logs.Severity;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Queues a log record when a finding is raised, changes its severity, or clears. Any thread may call it. */
final class FindingLog {
    private final Logger logger;
    private final Clock clock;
    private Map<Finding.Key, Finding> standing = Map.of();

    FindingLog(Logger logger, Clock clock) {
        this.logger = logger;
        this.clock = clock;
    }

    synchronized void update(List<Finding> findings) {
        Map<Finding.Key, Finding> next = new LinkedHashMap<>();
        findings.forEach(finding -> next.putIfAbsent(finding.key(), finding));
        standing.forEach((key, finding) -> {
            if (!next.containsKey(key)) {
                record(finding, "cleared", Severity.INFO)
                        .setBody("Cleared: " + finding.message())
                        .emit();
            }
        });
        next.forEach((key, finding) -> {
            Finding before = standing.get(key);
            if (before == null || before.severity() != finding.severity()) {
                record(finding, "raised", severityOf(finding))
                        .setBody(finding.message())
                        .setAttribute("gpuvitals.remedy", finding.remedy())
                        .setAttribute(AttributeKey.stringArrayKey("gpuvitals.evidence"), finding.evidence())
                        .emit();
            }
        });
        standing = next;
    }

    /** Stamped now: a latched finding can be days old, and log stores refuse old records. */
    private LogRecordBuilder record(Finding finding, String change, Severity severity) {
        LogRecordBuilder record = logger.logRecordBuilder()
                .setTimestamp(clock.instant())
                .setEventName("gpuvitals.finding." + change)
                .setSeverity(severity)
                .setSeverityText(severity.name())
                .setAttribute("gpuvitals.reason", finding.reason().label())
                .setAttribute("gpuvitals.severity", finding.severity().label())
                .setAttribute("gpuvitals.since", finding.since().toString())
                .setAttribute(AttributeKey.stringArrayKey("gpuvitals.workloads"), finding.workloads());
        if (finding.pci() != null) {
            record.setAttribute("gpuvitals.pci", finding.pci().toString());
        }
        if (finding.causedBy() != null) {
            record.setAttribute("gpuvitals.caused_by", finding.causedBy().label());
        }
        return record;
    }

    private static Severity severityOf(Finding finding) {
        return switch (finding.severity()) {
            case INFO -> Severity.INFO;
            case WARNING -> Severity.WARN;
            case CRITICAL -> Severity.ERROR;
        };
    }
}

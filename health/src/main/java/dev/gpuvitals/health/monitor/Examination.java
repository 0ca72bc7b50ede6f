package dev.gpuvitals.health.monitor;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.journal.Snapshot;
import dev.gpuvitals.health.kernel.KmsgRecord;
import dev.gpuvitals.health.model.Report;
import java.util.List;
import java.util.Map;

/**
 * What one round of the checks found, and the evidence for it that no file of the host holds.
 *
 * @param records the kernel log's records that the agent had not dealt with
 * @param remembered the journal with those records taken in, less the faults that samples proved cured
 * @param outcomes each check's answer, by its name
 */
public record Examination(
        Report report, List<KmsgRecord> records, Snapshot remembered, Map<String, Outcome> outcomes) {}

package dev.gpuvitals.health.model;

import java.util.List;

/**
 * Everything known about a node's health at one moment.
 *
 * @param conditions all five, in the order of {@link ConditionType}
 * @param findings root causes first, then by severity
 */
public record Report(Verdict status, List<Condition> conditions, List<Finding> findings, List<CheckSummary> checks) {
    public Report {
        conditions = List.copyOf(conditions);
        findings = List.copyOf(findings);
        checks = List.copyOf(checks);
    }
}

package dev.gpuvitals.health.check;

import dev.gpuvitals.health.model.Finding;
import java.util.List;

/** What one run of a check answers. */
public sealed interface Outcome {

    /** It looked and found nothing wrong; {@code detail} says what it saw. */
    record Passed(String detail) implements Outcome {}

    /** It looked and found these, at most one for each {@link Finding.Key}. */
    record Failed(List<Finding> findings) implements Outcome {
        public Failed {
            findings = List.copyOf(findings);
        }
    }

    /** It does not apply to this node, or to this mode. Its earlier findings clear. */
    record Skipped(String why) implements Outcome {}

    /** It cannot tell. Its earlier findings stand, since nothing proves a recovery. */
    record Unknown(String why) implements Outcome {}

    static Outcome of(List<Finding> findings, String detailIfNone) {
        return findings.isEmpty() ? new Passed(detailIfNone) : new Failed(findings);
    }

    static Outcome failed(Finding finding) {
        return new Failed(List.of(finding));
    }
}

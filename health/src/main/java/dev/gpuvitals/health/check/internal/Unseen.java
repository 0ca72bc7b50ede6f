package dev.gpuvitals.health.check.internal;

import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.model.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A missing reading is no recovery: a finding stands until its check has seen that it is over. */
public final class Unseen {
    private Unseen() {}

    /**
     * Adds to an answer the standing findings that it could not look at. If there is nothing else to tell, the answer
     * is Unknown, which lets {@code gpu-vitals clear} drop them.
     *
     * @param unseen whether the evidence for a standing finding could not be read this time
     */
    public static Outcome keep(List<Finding> standing, Predicate<Finding> unseen, Outcome answer) {
        if (standing.isEmpty()) {
            return answer;
        }
        List<Finding> kept = standing.stream().filter(unseen).toList();
        if (kept.isEmpty() || answer instanceof Outcome.Unknown) {
            return answer;
        }
        List<Finding> seen = answer instanceof Outcome.Failed failed ? failed.findings() : List.of();
        if (seen.isEmpty() && kept.size() == standing.size()) {
            return new Outcome.Unknown("no reading shows whether this is over: "
                    + kept.stream().map(Unseen::name).collect(Collectors.joining(", ")));
        }
        Map<Finding.Key, Finding> all = new LinkedHashMap<>();
        Stream.concat(kept.stream(), seen.stream())
                .forEach(finding -> all.merge(
                        finding.key(),
                        finding,
                        (old, fresh) -> fresh.severity().compareTo(old.severity()) < 0 ? old : fresh));
        return new Outcome.Failed(List.copyOf(all.values()));
    }

    private static String name(Finding finding) {
        return finding.reasonName()
                + (finding.pci() == null ? "" : " on " + finding.subject().describe());
    }
}

package dev.gpuvitals.health.diagnosis;

import dev.gpuvitals.health.model.CheckSummary;
import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.ConditionType;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Findings with their causes worked out. */
public final class Diagnosis {
    private static final Comparator<Finding> ORDER = Comparator.comparing((Finding finding) -> !finding.isRootCause())
            .thenComparing(Finding::severity, Comparator.reverseOrder())
            .thenComparing(Finding::reason)
            .thenComparing(Finding::pci, Comparator.nullsFirst(Comparator.naturalOrder()));

    private final Map<Finding.Key, Finding> findings = new LinkedHashMap<>();
    private final Map<Finding.Key, Finding> explainers = new HashMap<>();

    /**
     * Links effects to causes. Findings with one key are merged. One that already names a cause keeps
     * it, since the kernel log knows the order of a burst.
     */
    public Diagnosis(List<Finding> raw) {
        raw.forEach(finding -> findings.merge(finding.key(), finding, Diagnosis::merge));
        for (Finding effect : findings.values()) {
            namedCause(effect)
                    .filter(named -> named.severity().compareTo(effect.severity()) >= 0)
                    .ifPresent(named -> link(named, effect));
        }
        boolean stalled = raw.stream().anyMatch(finding -> finding.reason() == Reason.VALIDATION_STALLED);
        for (Causes.Rule rule : Causes.TABLE) {
            for (Finding cause : findings.values()) {
                if (cause.reason() == rule.cause()) {
                    findings.values().stream()
                            .filter(effect -> rule.links(cause, effect, stalled))
                            .forEach(effect -> link(cause, effect));
                }
            }
        }
    }

    /** Whether any row of the table explains a reason. */
    public static boolean canBeEffect(Reason reason) {
        return Causes.TABLE.stream().anyMatch(rule -> rule.effects().contains(reason));
    }

    /** Root causes first, then by severity. An effect's {@code causedBy} is the root of its chain. */
    public List<Finding> findings() {
        return findings.values().stream()
                .map(finding -> finding.withCause(
                        explainers.containsKey(finding.key()) ? rootOf(finding).reason() : null))
                .sorted(ORDER)
                .toList();
    }

    /** The finding at the head of this one's chain, which is itself for a root cause. */
    public Finding rootOf(Finding finding) {
        Finding explainer = explainers.get(finding.key());
        return explainer == null ? finding : rootOf(explainer);
    }

    /**
     * The conditions and the verdict.
     *
     * @param unseen why each condition that cannot be judged cannot be
     */
    public Report report(List<CheckSummary> checks, Map<ConditionType, String> unseen) {
        List<Finding> sorted = findings();
        List<Condition> conditions = Arrays.stream(ConditionType.values())
                .map(type -> condition(type, sorted, unseen.get(type)))
                .toList();
        return new Report(verdict(sorted, !unseen.isEmpty()), conditions, sorted, checks);
    }

    /** It is on the same device, except that a GPU logs Xid 154 for its neighbours' faults too. */
    private Optional<Finding> namedCause(Finding effect) {
        List<Finding> named = findings.values().stream()
                .filter(cause ->
                        cause.reason() == effect.causedBy() && !cause.key().equals(effect.key()))
                .toList();
        return named.stream()
                .filter(cause -> Objects.equals(cause.pci(), effect.pci()))
                .findFirst()
                .or(() -> named.stream()
                        .filter(cause -> effect.reason() == Reason.GPU_XID_ERROR && cause.causedBy() != cause.reason())
                        .min(Comparator.comparing(cause ->
                                Duration.between(cause.since(), effect.since()).abs())));
    }

    private void link(Finding cause, Finding effect) {
        // Only a root gets a cause, so the chain closes on itself only if the effect heads it.
        if (!explainers.containsKey(effect.key()) && !rootOf(cause).key().equals(effect.key())) {
            explainers.put(effect.key(), cause);
        }
    }

    private Condition condition(ConditionType type, List<Finding> sorted, @Nullable String unseen) {
        List<Finding> raising =
                sorted.stream().filter(finding -> raises(finding, type)).toList();
        if (raising.isEmpty()) {
            return unseen == null
                    ? new Condition(type, Condition.Status.FALSE, "NoProblemFound", "No problem found")
                    : new Condition(type, Condition.Status.UNKNOWN, "CannotTell", unseen);
        }
        Finding first = raising.get(0);
        StringBuilder message = new StringBuilder(sentence(first.message()));
        Finding root = rootOf(first);
        if (!first.isRootCause()) {
            message.append(" Root cause: ")
                    .append(root.reason().label())
                    .append(": ")
                    .append(sentence(root.message()));
        }
        long others = raising.stream()
                        .map(finding -> rootOf(finding).key())
                        .distinct()
                        .count()
                - 1;
        if (others > 0) {
            message.append(" And ").append(others).append(others == 1 ? " other cause." : " other causes.");
        }
        return new Condition(type, Condition.Status.TRUE, first.reason().label(), message.toString());
    }

    private static boolean raises(Finding finding, ConditionType type) {
        return switch (finding.severity()) {
            case CRITICAL -> finding.reason().condition() == type;
            case WARNING -> type == ConditionType.DEGRADED;
            case INFO -> false;
        };
    }

    private static String sentence(String text) {
        return text.endsWith(".") ? text : text + ".";
    }

    private static Verdict verdict(List<Finding> findings, boolean blind) {
        Severity worst = findings.stream()
                .map(Finding::severity)
                .max(Comparator.naturalOrder())
                .orElse(Severity.INFO);
        return switch (worst) {
            case CRITICAL -> Verdict.UNHEALTHY;
            case WARNING -> Verdict.DEGRADED;
            case INFO -> blind ? Verdict.UNKNOWN : Verdict.HEALTHY;
        };
    }

    /** The more serious one speaks, or else the first; both give evidence. */
    private static Finding merge(Finding first, Finding second) {
        Finding lead = second.severity().compareTo(first.severity()) > 0 ? second : first;
        boolean earlier = second.severity() == lead.severity() && second.since().isBefore(lead.since());
        return new Finding(
                lead.reason(),
                lead.severity(),
                lead.pci(),
                earlier ? second.since() : lead.since(),
                lead.message(),
                Stream.concat(first.evidence().stream(), second.evidence().stream())
                        .distinct()
                        .toList(),
                lead.remedy(),
                lead.causedBy(),
                Stream.concat(first.workloads().stream(), second.workloads().stream())
                        .distinct()
                        .toList());
    }
}

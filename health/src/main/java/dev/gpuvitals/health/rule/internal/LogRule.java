package dev.gpuvitals.health.rule.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Matcher;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one message of a log means.
 *
 * @param id unique among all rules. It stays the same while the rule's file name, log, pattern and reason do
 * @param recovery a later message that ends the finding of its subject, or with no subject, all of this rule's
 * @param rate how often the message must come before it counts; null if once is enough
 * @param confirm reasons or conditions, one of which another check must have raised; empty if the message is enough
 * @param lookback how old a line may be when the rule first sees the log; null for any line of this boot
 * @param delay how long after boot the lines start to count, on a host whose time of boot is known
 * @param event only in the built-in rules: the kind of NVIDIA driver record, as {@code KernelEvent.Kind.label} spells
 *     it. Such a match is judged with the driver's other records, and its groups are {@code pci} and {@code code}
 * @param finding null if the Xid tables say what the event means, or it is no fault
 * @param source where upstream prints the message
 * @param samples messages that it must match
 * @param lookalikes messages that it must not match
 */
public record LogRule(
        String id,
        Log log,
        LogPattern pattern,
        @Nullable LogPattern recovery,
        @Nullable Rate rate,
        Set<String> confirm,
        @Nullable Duration lookback,
        Duration delay,
        @Nullable String event,
        @Nullable FindingTemplate finding,
        String source,
        List<String> samples,
        List<String> lookalikes) {

    /**
     * The finding for a text that it has matched. The pattern's named groups fill the placeholders of their names.
     */
    public Finding render(Subject about, Instant since, String text, List<String> evidence) {
        Matcher match = pattern.regex().matcher(text);
        Map<String, String> groups = new HashMap<>();
        boolean found = match.find();
        pattern.regex()
                .compiled()
                .namedGroups()
                .keySet()
                .forEach(name -> groups.put(name, found ? requireNonNullElse(match.group(name), "") : ""));
        return requireNonNull(finding, id).with(groups).render(about, since, evidence);
    }

    /** Whether it is the driver's line with a GPU's {@code uuid} or {@code serial}, which is no {@code KernelEvent}. */
    public boolean namesGpu() {
        return "gpu-name".equals(event);
    }

    /** So many messages about one subject within so long. */
    public record Rate(int count, Duration window) {}
}

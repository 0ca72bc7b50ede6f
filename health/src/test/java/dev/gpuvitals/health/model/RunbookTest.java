package dev.gpuvitals.health.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.model.internal.LaterReasons;
import dev.gpuvitals.health.rule.internal.BuiltInRules;
import dev.gpuvitals.health.rule.internal.FindingTemplate;
import dev.gpuvitals.health.rule.internal.LogRule;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunbookTest {
    private static final List<String> PARTS = List.of("**Means:**", "**Confirm:**", "**Fix:**");
    private static final String CLEARS = "**Clears:**";

    private static final Pattern MAKES_FINDINGS = Pattern.compile("Finding\\.of\\(|Severity\\.(CRITICAL|WARNING)");
    private static final Pattern REASON =
            Pattern.compile("(?:(?<!Warnings\\()\"|  reason: )((?:[A-Z][a-z0-9]+){2,})[\"\\n]");
    /** Other words of the same shape. The last stands in for a pasted condition's unusable reason. */
    private static final Set<String> NO_REASONS = Set.of(
            "CreationTimestamp", "LinkUp", "NodePrepareResource", "NoProblem", "NoProblemFound", "NodeConditionRaised");

    private final Map<String, String> sections = new HashMap<>();

    @BeforeEach
    void read() throws IOException {
        for (String section : Files.readString(TestServers.checkout().resolve("docs/runbook.md"))
                .split("\n## ", -1)) {
            sections.put(section.substring(0, section.indexOf('\n')), section);
        }
    }

    @ParameterizedTest
    @EnumSource(value = Reason.class, mode = EnumSource.Mode.EXCLUDE, names = "OTHER")
    void everyReasonHasAWholeSectionWithItsUsualAction(Reason reason) {
        assertThat(sections.get(reason.label()))
                .contains(PARTS)
                .contains("**Action:** `" + reason.usualAction().label() + "`");
    }

    /** A reason that is not listed cannot be silenced ahead, and its alert links to the section of a site's rules. */
    @Test
    void theLaterReasonsAreThoseWithASection() {
        assertThat(sections.keySet())
                .filteredOn(name -> sections.get(name).contains("**Action:**"))
                .filteredOn(name -> Reason.ofLabel(name).isEmpty() && !name.equals("SiteRule"))
                .containsExactlyInAnyOrderElementsOf(LaterReasons.ALL);
    }

    @Test
    void everyLaterReasonsSectionIsWholeAndListedAtTheTop() {
        assertThat(LaterReasons.ALL).allSatisfy(reason -> {
            assertThat(sections.get(reason))
                    .as(reason)
                    .contains(PARTS)
                    .contains("**Action:** `"
                            + LaterReasons.usual(reason).action().label() + "`");
            assertThat(sections.get("# Runbook")).contains("](#" + reason.toLowerCase(Locale.ROOT) + ")");
        });
    }

    /** The top of the page says how a finding clears unless its section says otherwise. */
    @Test
    void aReasonThatCanOutlastItsEvidenceSaysHowItClears() {
        Stream<String> latched = BuiltInRules.load().logRules().stream()
                .filter(rule -> rule.confirm().isEmpty())
                .map(LogRule::finding)
                .filter(finding -> finding != null && finding.clearing() == Clearing.ON_REPAIR)
                .map(FindingTemplate::reason);
        Stream<String> others = Stream.of(
                "GpuMemoryError", "GpuXidError", "NvLinkError", "NvSwitchError", "RepeatOffender", "RailErrors");

        assertThat(sections.get("# Runbook")).contains("Unless its section says otherwise, a finding clears by itself");
        assertThat(Stream.concat(latched, others))
                .contains("GpuFallenOffBus", "NicFailed")
                .allSatisfy(
                        reason -> assertThat(sections.get(reason)).as(reason).contains(CLEARS));
    }

    /** A check's reason is any string, so the sources are searched for words of that shape. */
    @Test
    void everyReasonOfARowOrACheckHasASection() throws IOException {
        Set<String> reasons = new TreeSet<>();
        try (Stream<Path> files = Files.walk(TestServers.checkout().resolve("health/src/main"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String name = file.toString();
                if (name.endsWith(".yaml") || name.endsWith(".java")) {
                    String text = Files.readString(file);
                    if (name.endsWith(".yaml") || MAKES_FINDINGS.matcher(text).find()) {
                        REASON.matcher(text).results().forEach(match -> reasons.add(match.group(1)));
                    }
                }
            }
        }
        reasons.removeAll(NO_REASONS);

        assertThat(reasons)
                .contains("FileSystemFull", "RailSlow", "KernelPanic")
                .isSubsetOf(sections.keySet());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GpuActionRequired",
                "SiteRule",
                "AgentAbsent",
                "AgentStale",
                "AgentStuck",
                "CannotTell",
                "RepairStorm",
                "RepairNeedsPerson",
                "RepairBudgetExhausted",
                "RepairNoLeader",
                "RepairErrors"
            })
    void everyOtherAlertHasAWholeSection(String name) {
        assertThat(sections.get(name)).contains(PARTS).contains(CLEARS);
    }

    @ParameterizedTest
    @EnumSource
    void everyActionIsExplained(Action action) {
        assertThat(sections.get("GpuActionRequired")).contains("| `" + action.label() + "` |");
    }
}

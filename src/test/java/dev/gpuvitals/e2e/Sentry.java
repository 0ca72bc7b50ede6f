package dev.gpuvitals.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.e2e.DrillNode.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Watches an agent all through a drill, and fails when closed if a scrape went unanswered, a finding was raised that the
 * drill did not cause, or a latched fault was missing from a page. A finding too brief for a scrape is in the log.
 */
final class Sentry implements AutoCloseable {
    private static final Pattern FINDING = Pattern.compile("(?m)^gpuvitals_finding\\{.*severity=\"(?!info).*");
    private static final Pattern REASON = Pattern.compile("reason=\"(\\w+)");
    private static final Pattern OPENED = Pattern.compile("Incident \\S+ opened: (\\w+)");

    private final Agent agent;
    private final Set<String> excused = new ConcurrentSkipListSet<>(Set.of("NvLinkError"));
    private final List<Fault> latched = new CopyOnWriteArrayList<>();
    private final Set<String> complaints = new ConcurrentSkipListSet<>();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final ScheduledFuture<?> rounds;

    Sentry(Agent agent) {
        this(agent, List.of(), Duration.ofMillis(200));
    }

    /** The faults are from an earlier run, and must be on the very first page. */
    Sentry(Agent agent, List<Fault> standing, Duration interval) {
        this.agent = agent;
        latched.addAll(standing);
        rounds = thread.scheduleWithFixedDelay(this::look, 0, interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** These reasons are true alarms from now on. */
    void excuse(String... reasons) {
        excused.addAll(List.of(reasons));
    }

    /** Waits for the fault to be raised, and from then on demands it of every page. */
    Fault expect(Fault fault) {
        agent.eventually(() -> assertThat(shows(agent.metrics(), fault))
                .as("%s is raised", fault)
                .isTrue());
        latched.add(fault);
        return fault;
    }

    /** Waits until the faults that are expected are all that is wrong, and nothing is Unknown. */
    void awaitRecovery() {
        agent.eventually(() -> {
            JsonNode status = agent.status();
            assertThat(status.path("conditions").findValuesAsText("status"))
                    .as("%s", status.path("conditions"))
                    .doesNotContain("Unknown");
            assertThat(status.path("findings"))
                    .filteredOn(finding -> !finding.path("severity").asText().equals("info"))
                    .hasSameSizeAs(latched);
        });
    }

    private void look() {
        List<Fault> demanded = List.copyOf(latched);
        try {
            String page = agent.metrics();
            FINDING.matcher(page).results().forEach(line -> judge(REASON, line.group()));
            demanded.stream().filter(fault -> !shows(page, fault)).forEach(fault -> complaints.add("lost " + fault));
        } catch (RuntimeException e) {
            complaints.add("a scrape failed: " + e);
        }
    }

    private void judge(Pattern reasons, String text) {
        reasons.matcher(text)
                .results()
                .map(found -> found.group(1))
                .filter(reason -> !excused.contains(reason))
                .forEach(reason -> complaints.add("false alarm: " + reason));
    }

    private static boolean shows(String page, Fault fault) {
        String busId = fault.pci().toUpperCase(Locale.ROOT);
        return page.lines()
                .anyMatch(line -> line.startsWith("gpuvitals_finding{")
                        && line.contains("\"critical\"")
                        && line.contains(fault.reason())
                        && line.contains(busId));
    }

    @Override
    public void close() {
        rounds.cancel(false);
        CompletableFuture.runAsync(this::look, thread).join();
        thread.shutdown();
        String log = agent.log();
        judge(OPENED, log);
        assertThat(complaints).as("The agent's log:%n%s", log).isEmpty();
        assertThat(log).doesNotContain("\tat dev.gpuvitals");
    }
}

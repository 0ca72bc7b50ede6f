package dev.gpuvitals.fleet.overview.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.fleet.prometheus.internal.BackfilledPrometheus;
import dev.gpuvitals.fleet.prometheus.internal.BackfilledPrometheus.History;
import dev.gpuvitals.fleet.prometheus.internal.Queries;
import dev.gpuvitals.fleet.prometheus.internal.QueryPool;
import dev.gpuvitals.fleet.prometheus.internal.Series;
import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.model.Verdict;
import dev.gpuvitals.health.terminal.internal.ProgressLine;
import dev.gpuvitals.health.testing.TestServers;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** One fleet in a real Prometheus, with only the default scrape labels, held twice as by two replicas. */
class FleetCommandTest {
    private static final Instant NOW = Instant.parse("2026-03-01T12:00:00Z");
    private static final Instant START = ago(120);
    private static final String HOSTILE = "evil\u001b[2J";
    private static final String LOUD = "silenced=\"false\"";

    private static BackfilledPrometheus prometheus;
    private static JsonNode fleet;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        History history = new History(Duration.ofMinutes(1));
        for (String replica : List.of("a", "b")) {
            fill(history, "cluster=\"east\",replica=\"" + replica + "\",job=\"gpus\"");
        }
        String west = "cluster=\"west\",job=\"gpu-vitals\"";
        new Target(history, west + ",node=\"kept\"", "kept", 1, START, NOW).healthy();
        new Target(history, west + ",node=\"podless\"", "podless", 2, START, ago(30)).healthy();
        new Target(history, west + ",node=\"removed\"", "removed", 3, START, ago(30)).healthy();
        history.add("kube_node_info{cluster=\"west\",node=\"removed\"}", START, ago(30), 1);
        new Target(history, west + ",node=\"slurm\"", "slurm", 4, START, ago(30)).healthy();
        for (String node : List.of("kept", "podless", "bare", "cpu-only")) {
            history.add("kube_node_info{cluster=\"west\",node=\"" + node + "\"}", START, NOW, 1);
        }
        history.add(
                        "kube_node_status_capacity{cluster=\"west\",node=\"bare\",resource=\"nvidia_com_gpu\"}",
                        START,
                        NOW,
                        8)
                .add("up{" + west + ",instance=\"db:9100\"}", START, NOW, 1)
                .add("up{" + west + ",instance=\"web:9100\"}", START, NOW, 0);
        String south = "cluster=\"south\",job=\"gpus\"";
        new Target(history, south, "kept", 201, START, NOW).healthy();
        new Target(history, south, "cpu", 202, START, NOW).conditions("false");
        new Target(history, south, "twin", 203, START, NOW).healthy();
        new Target(history, south, "twin", 204, START, ago(15)).healthy().down();
        Target rare = new Target(history, south, "rarely-scraped", 205, START, NOW)
                .inventory("570.1", 2)
                .conditions("false");
        history.add(
                rare.series("gpuvitals_health_last_round_timestamp_seconds", ""),
                START,
                NOW,
                time -> time.getEpochSecond() % 300 == 0 ? (double) START.getEpochSecond() : Double.NaN);
        int address = 210;
        for (String cluster : List.of("mending", "trial", "leaderless")) {
            new Target(history, "cluster=\"" + cluster + "\",job=\"gpus\"", cluster + "-1", address++, START, NOW)
                    .healthy();
        }
        controller(history, "mending", "old", "repair", 1, ago(2), "node=\"mending-1\",step=\"draining\"");
        controller(history, "mending", "standby", "repair", 0, NOW);
        controller(history, "mending", "dry", "dry-run", 1, NOW, "node=\"mending-1\",step=\"cordoned\"");
        controller(
                history,
                "mending",
                "new",
                "repair",
                1,
                NOW,
                "node=\"mending-1\",step=\"verifying\"",
                "node=\"host\",exported_node=\"dead\",step=\"needs-person\",obstacle=\"reboot-failed\"");
        controller(history, "trial", "dry", "dry-run", 1, NOW, "node=\"trial-1\",step=\"cordoned\"");
        controller(history, "leaderless", "standby", "cordon", 0, NOW);
        prometheus = history.serve(folder);
        fleet = json(run("east", "-o", "json", "--since", "2h"));
    }

    /** A leader of a budget of 2 is in a storm, with 7 nodes waiting. */
    private static void controller(
            History history, String cluster, String instance, String mode, int leads, Instant last, String... steps) {
        String series = "gpuvitals_repair_%s{cluster=\"" + cluster + "\",job=\"c\",instance=\"" + instance + "\"%s}";
        history.add(series.formatted("info", ",mode=\"" + mode + "\""), ago(9), last, 1)
                .add(series.formatted("leader", ""), ago(9), last, leads);
        if (leads == 1) {
            Map.of("nodes_out", steps.length, "budget_nodes", 2, "nodes_waiting", 7, "storm", 1)
                    .forEach((name, value) -> history.add(series.formatted(name, ""), ago(9), last, value));
        }
        for (String step : steps) {
            history.add(series.formatted("node_step", ",action=\"reboot\"," + step), ago(9), last, 1);
        }
    }

    private static void fill(History history, String labels) {
        Function<Integer, Target> node = n -> new Target(history, labels, "gpu-" + n, n, START, NOW);
        node.apply(1)
                .healthy()
                .holds("namespace=\"ml\",pod=\"" + HOSTILE + "\"", START, 0.0, 0.9)
                .nic("28.39");
        node.apply(2).healthy().holds("hpc_job=\"77\"", START, 0.01, 0.0).nic("28.39");
        node.apply(3).healthy().holds("hpc_job=\"new\"", ago(10), 0.0, 0.0).nic("28.36");
        node.apply(4)
                .healthy()
                .add("gpuvitals_gpu_info", "model=\"H100\",vbios=\"95.0\"", 1)
                .finding("GpuMemoryError", "critical", ago(29), NOW, "xid=\"48\"," + LOUD);
        node.apply(5)
                .healthy()
                .finding("GpuFallenOffBus", "critical", ago(59), NOW, "xid=\"79\"," + LOUD)
                .finding("RailDown", "critical", ago(29), NOW, LOUD);
        node.apply(6).healthy().finding("GpuMemoryError", "critical", START, NOW, "silenced=\"true\"");
        node.apply(7).inventory("570.1", 1).conditions("unknown").rounds(NOW);
        node.apply(8).inventory("570.1", 2).conditions("false").rounds(ago(20));
        // It failed and went down. An earlier fault had healed.
        new Target(history, labels, "gpu-9", 9, START, ago(15))
                .healthy()
                .down()
                .finding("DriverNotLoaded", "critical", ago(100), ago(90), LOUD)
                .finding("KernelPanic", "critical", ago(15), ago(15), LOUD);
        new Target(history, labels, "gpu-10", 10, START, ago(40)).healthy();
        // Its pod was replaced, and the fault did not outlive the old one.
        new Target(history, labels, "gpu-11", 11, START, ago(50))
                .healthy()
                .finding("ThermalSlowdown", "warning", ago(60), ago(50), LOUD);
        new Target(history, labels, "gpu-11", 111, ago(49), NOW).healthy();
        new Target(history, labels, "gpu-40", 140, START, NOW).healthy();
        // An agent of the first release.
        node.apply(12)
                .conditions("false")
                .rounds(NOW)
                .add("gpuvitals_gpu_up", "pci_bus_id=\"0\"", 1)
                .add("gpuvitals_gpu_up", "pci_bus_id=\"1\"", 1)
                .add("DCGM_FI_DEV_GPU_TEMP", "modelName=\"H100\",DCGM_FI_DRIVER_VERSION=\"535.1\"", 40)
                .add("gpuvitals_finding", "reason=\"PcieLinkSlow\",severity=\"warning\",root=\"true\"", 1);
        for (int n = 20; n < 32; n++) {
            node.apply(n)
                    .inventory("580.2", 2)
                    .conditions("false")
                    .rounds(NOW)
                    .finding("DevCharLinksMissing", "warning", ago(20), NOW, LOUD);
        }
        for (int n = 40; n < 46; n++) {
            node.apply(n).healthy();
        }
        history.add("up{" + labels + ",instance=\"never:9400\"}", START, NOW, 0);
    }

    @AfterAll
    static void stop() {
        if (prometheus != null) {
            prometheus.close();
        }
    }

    @Test
    void theNodeThatFailedFirstComesFirst() {
        assertThat(rows(fleet.path("nodes"), "node", "status"))
                .startsWith("gpu-5 unhealthy", "gpu-4 unhealthy", "gpu-9 unhealthy", "gpu-20 degraded")
                .contains("gpu-6 healthy", "gpu-7 unknown", "gpu-11 healthy", "gpu-12 degraded");
        assertThat(rows(fleet.at("/nodes/0/findings"), "reason", "xid", "since", "workloads"))
                .containsExactly(
                        "GpuFallenOffBus 79 2026-03-01T11:01:00Z [\"4711\"]",
                        "RailDown null 2026-03-01T11:31:00Z [\"4711\"]");
    }

    @Test
    void silentAgentsKeepBadNewsAndLoseGoodNews() {
        assertThat(rows(fleet.path("nodes"), "node", "status", "silent/why", "silent/lastHeard"))
                .filteredOn(row -> !row.endsWith(" "))
                .containsExactlyInAnyOrder(
                        "gpu-9 unhealthy target-down 2026-03-01T11:45:00Z",
                        "gpu-8 unknown monitor-stalled 2026-03-01T11:40:00Z",
                        "gpu-10 unknown vanished 2026-03-01T11:20:00Z",
                        "never:9400 unknown target-down null");
        assertThat(rows(fleet.at("/nodes/2/findings"), "reason", "since"))
                .containsExactly("KernelPanic 2026-03-01T11:45:00Z");
    }

    @Test
    void kubeStateMetricsTellsARemovedNodeFromOneWithoutItsAgent() throws IOException {
        Result west = run("west", "-o", "json");

        assertThat(rows(json(west).path("nodes"), "node", "silent/why"))
                .containsExactly("bare no-agent", "podless vanished", "slurm vanished", "kept ");
        assertThat(west.exitCode()).isEqualTo(3);
    }

    @Test
    void neitherRareScrapesNorANamesakeHideASilentAgent() throws IOException {
        JsonNode south = json(run("south", "-o", "json"));

        assertThat(rows(south.path("nodes"), "node", "silent/why"))
                .containsExactly("rarely-scraped monitor-stalled", "twin target-down", "cpu ", "kept ");
        assertThat(south.path("notes").toString()).contains("No GPU is listed on cpu,");
    }

    @Test
    void theLeaderThatActsTellsOfEachRepairAlsoOfANodeThatIsLongGone() throws IOException {
        JsonNode mending = json(run("mending", "-o", "json"));

        assertThat(rows(mending.path("nodes"), "node", "status", "repair/step", "repair/obstacle", "repair/dryRun"))
                .containsExactly(
                        "dead unknown needs-person reboot-failed false", "mending-1 healthy verifying null false");
        assertThat(mending.path("repairs")).hasToString("""
                        {"storm":true,"controller":{"mode":"repair","leads":true,"out":2,"budget":2,"waiting":7}}""");
        assertThat(run("mending").out()).contains("A storm", "Repairs: 2 out of a budget of 2, and 7 waiting");
    }

    @Test
    void aDryRunAndAMissingLeaderAreNamedAndNoControllerIsNoNews() {
        assertThat(run("trial").out()).contains("Repairs: a dry run, which would have 1 out");
        assertThat(run("leaderless").out()).contains("Repairs: no controller leads");
        assertThat(run("south").out()).doesNotContain("Repairs");
    }

    @Test
    void oneNameInTwoClustersGivesNoVerdict() {
        assertThat(run("any", "--prometheus-selector", "cluster!=east").failure())
                .contains("has kept in more than one cluster");
    }

    @Test
    void peersAreThoseOfTheSameModel() {
        assertThat(rows(fleet.path("differences"), "what", "value", "usual", "nodes/0"))
                .containsExactly(
                        "driver 580.2 570.1 gpu-20",
                        "driver 535.1 570.1 gpu-12",
                        "vbios 95.0 96.0 gpu-4",
                        "nic-firmware 28.36 28.39 gpu-3",
                        "gpu-count 1 2 gpu-7");
    }

    @Test
    void idleGpusWereHeldAndUnusedThroughout() {
        assertThat(rows(fleet.at("/idle/holders"), "workload", "idle", "held"))
                .containsExactly("77 2 2", "ml/" + HOSTILE + " 1 2");
    }

    /** With no staleness marks, a fault that ended stands 5 minutes longer here than it would when scraped. */
    @Test
    void causesThatStandTogetherShareTheHoursLost() {
        Map<String, Double> minutes = new HashMap<>();
        fleet.at("/lost/causes")
                .forEach(loss -> minutes.put(
                        loss.path("reason").asText(), loss.path("gpuHours").asDouble() * 60 / 2));

        assertThat(minutes).hasSize(5);
        assertThat(minutes.get("GpuFallenOffBus")).isCloseTo(30 + 29 / 2.0, within(0.2));
        assertThat(minutes.get("RailDown")).isCloseTo(29 / 2.0, within(0.2));
        assertThat(minutes.get("GpuMemoryError")).isCloseTo(29, within(0.2));
        assertThat(minutes.get("DriverNotLoaded")).isCloseTo(10 + 5, within(0.2));
    }

    @Test
    void aRolloutReadsAsOneProblemAndLabelsStayText() {
        Result text = run("east");

        assertThat(text.exitCode()).isEqualTo(2);
        assertThat(text.out())
                .startsWith("UNHEALTHY  31 nodes: 3 unhealthy, 13 degraded, 4 unknown, 11 healthy")
                .containsPattern("DevCharLinksMissing +warning +12 .* gpu-\\[20-31]")
                .contains(
                        "All 12 nodes with DevCharLinksMissing have driver 580.2",
                        "Several addresses answer as gpu-40,",
                        "And 11 more",
                        "Idle GPUs: 3 (allocated, but under 5% busy for 30 min)",
                        "evil\\u001b[2J")
                .doesNotContain("gpu-21", "\u001b");
        assertThat(run("east", "--all").out()).contains("gpu-21");
    }

    @Test
    void aPrometheusThatHasStoppedScrapingGivesNoVerdict() {
        Result late = run("east", "--at", "2026-03-01T13:00:00Z");

        assertThat(late.out()).startsWith("INCOMPLETE");
        assertThat(late.failure()).contains("has no conditions from any agent");
        assertThat(run("north").failure()).contains("has no gpuvitals_agent_info");
    }

    @Test
    void aSectionThatFailsCostsTheVerdictButNotTheSickNodes() throws IOException {
        Queries whole = prometheus.queries("--prometheus-selector", "cluster=east");
        Queries withoutRanges = new Queries() {
            @Override
            public List<Series> at(String expression, Instant time) throws IOException {
                return whole.at(expression, time);
            }

            @Override
            public List<Series> between(String expression, Instant start, Instant end, Duration step)
                    throws IOException {
                throw new IOException("too slow");
            }
        };
        try (QueryPool pool = new QueryPool(new Runner(), ProgressLine.none())) {
            FleetState state =
                    new PrometheusFleet(withoutRanges, pool, NOW).read(Duration.ofHours(2), Duration.ofHours(1));

            assertThat(state.failures()).contains("no GPU-hours lost: too slow");
            assertThat(state.status()).isEqualTo(Verdict.UNKNOWN);
            assertThat(state.nodes().get(0).name()).isEqualTo("gpu-5");
        }
    }

    @ParameterizedTest
    @CsvSource({"--since, 0", "--idle-for, soon", "--at, 2999-01-01T00:00:00Z", "--context, prod"})
    void wrongUsageNamesTheFlag(String flag, String value) {
        assertThat(run("east", flag, value).failure()).contains(flag);
    }

    @Test
    void theManualHasEveryFlag() throws IOException {
        String page = Files.readString(TestServers.checkout().resolve("docs/fleet-command.md"));

        assertThat(new CommandLine(new FleetCommand(Map.of())).getCommandSpec().options())
                .allSatisfy(option -> assertThat(page).contains("`" + option.longestName()));
    }

    private static Result run(String cluster, String... flags) {
        List<String> words = new ArrayList<>(List.of(
                "--prometheus",
                prometheus.url(),
                "--prometheus-selector",
                "cluster=" + cluster,
                "--at",
                NOW.toString()));
        words.addAll(List.of(flags));
        StringWriter out = new StringWriter();
        StringBuilder failure = new StringBuilder();
        int exitCode = new CommandLine(new FleetCommand(Map.of()))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setOut(new PrintWriter(out))
                .setExecutionExceptionHandler((thrown, line, parsed) -> {
                    assertThat(thrown).isInstanceOf(InputException.class);
                    failure.append(thrown.getMessage());
                    return 3;
                })
                .execute(words.toArray(String[]::new));
        return new Result(exitCode, out.toString(), failure.toString());
    }

    private static JsonNode json(Result result) throws IOException {
        assertThat(result.failure()).isEmpty();
        return new ObjectMapper().readTree(result.out());
    }

    private static List<String> rows(JsonNode array, String... members) {
        List<String> rows = new ArrayList<>();
        array.forEach(row -> rows.add(Stream.of(members)
                .map(member -> row.at("/" + member))
                .map(value -> value.isArray() ? value.toString() : value.asText())
                .collect(Collectors.joining(" "))));
        return rows;
    }

    private static Instant ago(int minutes) {
        return NOW.minus(Duration.ofMinutes(minutes));
    }

    private record Result(int exitCode, String out, String failure) {}

    /** One agent at one address, from its first scrape to its last. */
    private static final class Target {
        private final History history;
        private final String labels;
        private final Instant first;
        private final Instant last;

        Target(History history, String common, String node, int address, Instant first, Instant last) {
            this.history = history;
            this.labels = common + ",instance=\"10.0.0." + address + ":9400\"";
            this.first = first;
            this.last = last;
            add("up", "", 1).add("gpuvitals_agent_info", common.contains("node=") ? "" : "node=\"" + node + "\"", 1);
        }

        Target add(String name, String more, double value) {
            history.add(series(name, more), first, last, value);
            return this;
        }

        Target healthy() {
            return inventory("570.1", 2).conditions("false").rounds(last);
        }

        Target down() {
            history.add(series("up", ""), last.plusSeconds(60), NOW, 0);
            return this;
        }

        Target conditions(String current) {
            for (String status : List.of("true", "false", "unknown")) {
                add(
                        "gpuvitals_condition",
                        "condition=\"GpuUnhealthy\",status=\"" + status + "\"",
                        status.equals(current) ? 1 : 0);
            }
            return this;
        }

        Target rounds(Instant until) {
            history.add(series("gpuvitals_health_last_round_timestamp_seconds", ""), first, last, time ->
                    (double) Math.min(time.getEpochSecond(), until.getEpochSecond()));
            return this;
        }

        Target inventory(String driver, int gpus) {
            for (int gpu = 0; gpu < gpus; gpu++) {
                add("gpuvitals_gpu_up", gpu(gpu), 1);
                add("gpuvitals_gpu_info", gpu(gpu) + ",model=\"H100\",vbios=\"96.0\",driver=\"" + driver + "\"", 1);
            }
            return this;
        }

        Target nic(String firmware) {
            return add("gpuvitals_rail_nic_info", "model=\"MT4129\",board=\"MT_1\",firmware=\"" + firmware + "\"", 1)
                    .add("gpuvitals_rail_nic_info", "model=\"MT4129\",board=\"DELL_1\",firmware=\"28.1\"", 1);
        }

        /** Each GPU is at its peak once, 20 minutes ago, and otherwise unused. */
        Target holds(String holder, Instant since, double... peaks) {
            for (int gpu = 0; gpu < peaks.length; gpu++) {
                double peak = peaks[gpu];
                history.add(series("gpuvitals_gpu_workload_info", gpu(gpu) + "," + holder), since, last, 1)
                        .add(
                                series("gpuvitals_utilization_window_mean_ratio", gpu(gpu)),
                                first,
                                last,
                                time -> time.equals(ago(20)) ? peak : 0);
            }
            return this;
        }

        Target finding(String reason, String severity, Instant from, Instant to, String more) {
            String plain = gpu(0) + ",root=\"true\",reason=\"" + reason + "\",severity=\"";
            String detail = plain + severity + "\",condition=\"GpuUnhealthy\",action=\"reboot\"," + more;
            history.add(
                            series("gpuvitals_finding", plain + (more.contains(LOUD) ? severity : "info") + "\""),
                            from,
                            to,
                            1)
                    .add(series("gpuvitals_finding_detail", detail), from, to, 1)
                    .add(series("gpuvitals_finding_workload_info", detail + ",workload=\"4711\""), from, to, 1)
                    .add(series("gpuvitals_finding_since_timestamp_seconds", detail), from, to, (double)
                            from.getEpochSecond());
            return this;
        }

        private static String gpu(int index) {
            return "gpu=\"%1$d\",UUID=\"GPU-%1$d\",pci_bus_id=\"0000:0%1$d:00.0\"".formatted(index);
        }

        private String series(String name, String more) {
            return name + "{" + labels + (more.isEmpty() ? "" : "," + more) + "}";
        }
    }
}

package dev.gpuvitals.exporter.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.bindings.field.FieldIds;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.demo.job.internal.DemoJob;
import dev.gpuvitals.exporter.demo.job.internal.JobPattern;
import dev.gpuvitals.exporter.exposition.DcgmSeries;
import dev.gpuvitals.exporter.exposition.DerivedSeries;
import dev.gpuvitals.exporter.exposition.LabelStyle;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.sample.SourceKind;
import dev.gpuvitals.exporter.telemetry.GpuState;
import dev.gpuvitals.exporter.telemetry.HealthFields;
import dev.gpuvitals.exporter.telemetry.HealthView;
import dev.gpuvitals.exporter.telemetry.Intake;
import dev.gpuvitals.exporter.telemetry.LatestValues;
import dev.gpuvitals.exporter.text.TextEncoder;
import dev.gpuvitals.exporter.window.Windows;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.exporter.workload.WorkloadMap;
import dev.gpuvitals.fleet.advice.internal.Advice;
import dev.gpuvitals.fleet.advice.internal.Advisor;
import dev.gpuvitals.fleet.prometheus.internal.Agents;
import dev.gpuvitals.fleet.prometheus.internal.BackfilledPrometheus;
import dev.gpuvitals.fleet.prometheus.internal.Queries;
import dev.gpuvitals.health.check.Check;
import dev.gpuvitals.health.check.CheckSettings;
import dev.gpuvitals.health.check.ClusterFacts;
import dev.gpuvitals.health.check.Observation;
import dev.gpuvitals.health.check.Outcome;
import dev.gpuvitals.health.gpu.GpuChecks;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The demo's jobs, on a made-up clock, through the agent's windows and default counters into a real Prometheus. */
@Tag("slow")
class DemoAdviceTest {
    private static final int SEEDS = Integer.getInteger("gpuvitals.advice.seeds", 3);
    private static final int NODES = 2;
    private static final Duration STRIKES_AFTER = Duration.ofMinutes(2);
    private static final Duration LENGTH = Duration.ofMinutes(14);
    private static final Instant START = Instant.parse("2026-03-02T12:00:00Z");
    private static final Instant END = START.plus(LENGTH);
    private static final Pattern KEPT = Pattern.compile(
            "gpuvitals_(\\w+_window_mean|power_window_max|throttled).*|DCGM_\\w+(GPU_TEMP|COPY_UTIL|NVLINK|PCIE_TX).*");

    private static final List<Outcome> OUTCOMES = new ArrayList<>();
    private static BackfilledPrometheus prometheus;
    private static Advisor advisor;
    private static Advice fleet;

    @BeforeAll
    static void simulate(@TempDir Path folder, @TempDir Path host) throws IOException {
        BackfilledPrometheus.History history = new BackfilledPrometheus.History(Duration.ofMinutes(1));
        for (JobPattern pattern : JobPattern.values()) {
            for (int seed = 0; seed < SEEDS; seed++) {
                for (int node = 0; node < NODES; node++) {
                    new Node(new DemoJob(nameOf(pattern, seed), node), history, host).run(onNode(pattern, node), seed);
                }
            }
        }
        prometheus = history.serve(folder);
        Queries queries = prometheus.queries();
        advisor = new Advisor(queries, Agents.read(queries, START, END));
        fleet = advisor.forFleet(END);
    }

    @AfterAll
    static void stop() {
        prometheus.close();
    }

    @ParameterizedTest
    @CsvSource({
        "STRAGGLER, SLOW [1/2]", "HOT_GPU, HOT [1/2]", "HANG, HUNG []", "STALLED_RANK, HUNG [1/2]",
        "TRAINING, ''", "PIPELINE, ''", "CHECKPOINT, ''", "INFERENCE, ''"
    })
    void faultsAreFlaggedAndLookAlikesAreNot(JobPattern pattern, String expected) throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            String job = nameOf(pattern, seed);
            Advice advice = advisor.forJob(job, List.of(job + "/0", job + "/1"), holder -> true, START, END);

            assertThat(summary(advice, job)).as(job).isEqualTo(expected);
            assertThat(summary(fleet, job)).as(job + " in the fleet").isEqualTo(expected);
            assertThat(advice.notJudged()).isEmpty();
            assertThat(advice.hints()).allMatch(hint -> hint.notSeen().isEmpty());
        }
    }

    @Test
    void noPatternFailsACheckOfTheGpus() {
        assertThat(OUTCOMES).anyMatch(Outcome.Passed.class::isInstance).noneMatch(Outcome.Failed.class::isInstance);
    }

    private static String nameOf(JobPattern pattern, int seed) {
        return pattern.label() + seed;
    }

    /** A fault of one GPU is on the second node alone. */
    private static JobPattern onNode(JobPattern pattern, int node) {
        return switch (pattern) {
            case STRAGGLER, HOT_GPU -> node == 1 ? pattern : JobPattern.TRAINING;
            case STALLED_RANK -> node == 1 ? pattern : JobPattern.HANG;
            default -> pattern;
        };
    }

    private static String summary(Advice advice, String job) {
        return String.join(
                ", ",
                advice.hints().stream()
                        .filter(hint -> hint.job().equals(job))
                        .map(hint -> hint.kind() + " "
                                + hint.gpus().stream()
                                        .map(gpu -> gpu.node().substring(job.length() + 1) + "/" + gpu.gpu())
                                        .toList())
                        .toList());
    }

    /** One agent without its threads. Its name, its holders and its rails, which need them, are written here. */
    private static final class Node {
        private final DemoJob job;
        private final BackfilledPrometheus.History history;
        private final HostRoot host;
        private final List<Entity.Gpu> gpus;
        private final SamplingPlan plan = plan();
        private final LatestValues latest = new LatestValues();
        private final Windows windows = new Windows(plan.fastFields(), Duration.ofMinutes(1), LENGTH);
        private final Intake intake;
        private final GpuState state;
        private final DcgmSeries dcgm = new DcgmSeries(
                new LabelStyle(Optional.empty(), false, false),
                (entity, all) -> true,
                new DerivedSeries(new XidTally(LENGTH), LENGTH, windows, LENGTH));
        private final List<Check> checks = GpuChecks.ofTelemetry();
        private long nanos;
        private double railBytes;

        Node(DemoJob job, BackfilledPrometheus.History history, Path host) {
            this.job = job;
            this.history = history;
            this.host = new HostRoot(host);
            gpus = new DemoSource(8, job.node(), Optional.of(job), new Runner()).gpus();
            intake = new Intake(
                    SourceKind.DEMO,
                    (inventory, batch, at) -> {
                        latest.accept(inventory, batch, at);
                        windows.accept(inventory, batch, at);
                    },
                    () -> nanos);
            state = new GpuState(intake::view, latest, plan, () -> nanos);
        }

        private static SamplingPlan plan() {
            Map<Integer, Duration> fields = HealthFields.intervals();
            CounterList.defaults().counters().forEach(counter -> {
                if (counter.quantity() instanceof Quantity.Sampled sampled) {
                    fields.put(sampled.field().id(), HealthFields.TICK);
                }
            });
            List<Integer> fast =
                    List.of(FieldIds.POWER_USAGE, FieldIds.SM_CLOCK, FieldIds.GPU_UTIL, FieldIds.CLOCKS_EVENT_REASONS);
            return new SamplingPlan(HealthFields.TICK, fields, Duration.ofMillis(250), fast, false, false);
        }

        void run(JobPattern pattern, int seed) throws IOException {
            ClusterJob timetable = new ClusterJob(gpus.size(), job);
            Simulation simulation = new Simulation(
                    gpus.stream().map(gpu -> new SimulatedGpu(gpu, timetable)).toList(), plan, intake);
            long scrape = 1000L * (1 + (seed * 17 + job.node() * 23) % 59);
            long millis = 0;
            while (millis < LENGTH.toMillis()) {
                nanos = millis * 1_000_000;
                timetable.pattern = millis < STRIKES_AFTER.toMillis() ? JobPattern.TRAINING : pattern;
                long next = simulation.step(millis, (START.toEpochMilli() + millis) * 1000);
                railBytes += timetable.pattern.usesRails() ? 1e7 * (next - millis) : 0;
                if (millis >= scrape) {
                    scrape(START.plusMillis(millis));
                    scrape += 60_000;
                }
                millis = next;
            }
        }

        private void scrape(Instant time) throws IOException {
            StringBuilder page = new StringBuilder();
            TextEncoder text = new TextEncoder(chunk -> page.append(UTF_8.decode(chunk)));
            dcgm.write(text, state.read(), CounterList.defaults(), WorkloadMap.EMPTY);
            windows.write(text, nanos);
            text.flush();
            String name = job.name() + "/" + job.node();
            List<String> lines = new ArrayList<>(
                    page.toString().lines().filter(KEPT.asMatchPredicate()).toList());
            lines.add("gpuvitals_agent_info{node=\"" + name + "\"} 1");
            for (Entity.Gpu gpu : gpus) {
                String labels = "{gpu=\"" + gpu.id() + "\",UUID=\"" + gpu.uuid() + "\"";
                String rail = labels + ",rail=\"mlx5_" + gpu.id() + "/1\"} ";
                lines.add("gpuvitals_gpu_workload_info" + labels + ",hpc_job=\"" + job.name() + "\"} 1");
                lines.add("gpuvitals_rail_info" + rail + 1);
                lines.add("gpuvitals_rail_transmit_bytes_total" + rail + railBytes);
                lines.add("gpuvitals_rail_receive_bytes_total" + rail + railBytes);
            }
            for (String line : lines) {
                int space = line.lastIndexOf(' ');
                String series = line.substring(0, space).replace("{", "{job=\"demo\",instance=\"" + name + "\",");
                history.add(series, time, time, Double.parseDouble(line.substring(space + 1)));
            }
            Observation node = new Observation(
                    host,
                    time,
                    Observation.Mode.CONTINUOUS,
                    CheckSettings.DEFAULTS,
                    HealthView.of(state.read()),
                    ClusterFacts.NONE);
            for (Check check : checks) {
                OUTCOMES.add(check.run(node));
            }
        }
    }
}

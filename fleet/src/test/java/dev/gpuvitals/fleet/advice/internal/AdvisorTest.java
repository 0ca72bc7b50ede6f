package dev.gpuvitals.fleet.advice.internal;

import static dev.gpuvitals.fleet.advice.internal.MadeUpJob.NOW;
import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.fleet.advice.internal.MadeUpJob.Reading;
import dev.gpuvitals.fleet.prometheus.internal.Agents;
import dev.gpuvitals.fleet.prometheus.internal.BackfilledPrometheus;
import dev.gpuvitals.fleet.prometheus.internal.Queries;
import dev.gpuvitals.fleet.prometheus.internal.Series;
import dev.gpuvitals.health.terminal.internal.Output;
import dev.gpuvitals.health.terminal.internal.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Made-up jobs on a real Prometheus, scraped once a minute. DemoAdviceTest has the demo's. */
class AdvisorTest {
    private static final Map<String, MadeUpJob> JOBS = new LinkedHashMap<>();

    private static BackfilledPrometheus prometheus;
    private static Agents agents;
    private static Advisor advisor;
    private static Advice fleet;

    @BeforeAll
    static void backfill(@TempDir Path folder) throws IOException {
        slowAndHotJobs();
        unevenJobs();
        hungJobs();
        waitingJobs();
        BackfilledPrometheus.History history = new BackfilledPrometheus.History(Duration.ofMinutes(1));
        JOBS.values().forEach(job -> job.addTo(history));
        prometheus = history.serve(folder);
        Queries queries = prometheus.queries();
        agents = Agents.read(queries, NOW.minus(Duration.ofDays(1)), NOW);
        advisor = new Advisor(queries, agents);
        fleet = advisor.forFleet(NOW);
    }

    @AfterAll
    static void stop() {
        if (prometheus != null) {
            prometheus.close();
        }
    }

    private static void slowAndHotJobs() {
        job("heat", 16, (gpu, rank) -> gpu.holdIf(rank == 11, "sw_thermal", 1400, 480));
        job("brake", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "hw_power_brake", 495, 200));
        job("low-limit", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "power_cap", 1500, 450));
        job("locked", 4, (gpu, rank) -> gpu.holdIf(rank == 1, "clocks_setting", 1410, 420));
        job("restarted", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "sw_thermal", 1400, 480))
                .withRestartedAgents();
        job("no-reasons", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "power_cap", 1500, 450))
                .with((gpu, rank) -> gpu.throttled.clear());
        // The rest wait for it most of the time, in a collective or on the CPU, and so draw less than it does.
        job("others-spin", 8, (gpu, rank) -> gpu.watts = 205)
                .with((gpu, rank) -> gpu.holdIf(rank == 1, "sw_thermal", 345, 250));
        job("others-rest", 8, (gpu, rank) -> gpu.busy = rank == 1 ? 1 : 0.25)
                .with((gpu, rank) -> gpu.holdIf(rank == 1, "hw_power_brake", 495, 200));
        job("node-braked", 16, (gpu, rank) -> gpu.watts = 205)
                .with((gpu, rank) -> gpu.holdIf(rank >= 8, "hw_power_brake", 495, 250));
        job("seldom-scraped", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "sw_thermal", 1600, 640))
                .scrapedEvery(2);
        job("hot", 8, (gpu, rank) -> gpu.celsius = rank == 4 ? 83 : 56 + rank % 2 * 10);
        job("slow-in-heavy-stage", 16, (gpu, rank) -> gpu.holdIf(rank >= 8, "power_cap", 1700, 690))
                .with((gpu, rank) -> gpu.holdIf(rank == 9, "sw_thermal", 1300, 640))
                .with((gpu, rank) -> gpu.watts = rank < 8 ? 400 : gpu.watts);
        job("saves-now", 4, (gpu, rank) -> gpu.holdIf(rank == 1, "sw_thermal", 1400, 480))
                .with((gpu, rank) -> gpu.busy = gpu.minutesLeft < 2 ? 0.1 : gpu.busy);
        job("divided-earlier", 2, (gpu, rank) -> gpu.mig = gpu.minutesLeft > 6);
        job("lost-lately", 2, (gpu, rank) -> gpu.lost = rank == 1 && gpu.minutesLeft < 6);
        add(new MadeUpJob("slow-earlier", 4, 300))
                .with((gpu, rank) -> gpu.holdIf(
                        rank == 3 && gpu.minutesLeft > 120 && gpu.minutesLeft < 240, "sw_thermal", 1400, 480));
    }

    private static void unevenJobs() {
        job("busiest", 8, (gpu, rank) -> {
            gpu.watts = 400;
            gpu.holdIf(rank == 7, "power_cap", 1500, 690);
            gpu.celsius = rank == 7 ? 84 : 55;
        });
        job("busiest-throttles", 8, (gpu, rank) -> {
            gpu.watts = 400;
            gpu.holdIf(rank == 7, "sw_thermal", 1600, 620);
        });
        job("site-cap", 8, (gpu, rank) -> gpu.holdIf(true, "power_cap", rank == 7 ? 1200 : 1700, 400));
        job("low-site-cap", 8, (gpu, rank) -> gpu.watts = 180)
                .with((gpu, rank) -> gpu.holdIf(rank == 7, "power_cap", 900, 300));
        job("site-lock-and-cap", 8, (gpu, rank) -> {
            gpu.holdIf(true, "clocks_setting", 1700, 480);
            gpu.holdIf(rank == 7, "power_cap", 1400, 500);
        });
        job("bursts-at-the-cap", 8, (gpu, rank) -> {
            gpu.throttled.put("power_cap", rank == 7 ? 0.5 : 0.05);
            gpu.megahertz = rank == 7 ? 1690 : 1970;
            gpu.watts = rank == 7 ? 425 : 560;
        });
        job("idles-more", 8, (gpu, rank) -> {
            gpu.busy = rank == 7 ? 0.6 : 0.98;
            gpu.megahertz = rank == 7 ? 1320 : 1950;
        });
        job("back-row", 8, (gpu, rank) -> gpu.celsius = rank == 7 ? 80 : 68);
        job("air-beside-liquid", 24, (gpu, rank) -> gpu.celsius = rank < 8 ? 76 : 52);
        job("mixed-models", 10, (gpu, rank) -> {
            gpu.model = rank < 8 ? gpu.model : "NVIDIA A100-SXM4-80GB";
            gpu.megahertz = rank < 8 ? 1980 : 1410;
        });
        job("brief", 8, (gpu, rank) -> gpu.holdIf(rank == 1 && gpu.minutesLeft < 7, "sw_thermal", 1400, 480));
        job("moves-around", 8, (gpu, rank) -> gpu.holdIf(rank == gpu.minutesLeft / 4, "sw_thermal", 1400, 480));
        job("pair", 2, (gpu, rank) -> gpu.holdIf(rank == 1, "clocks_setting", 1400, 480));
        job("mig", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "clocks_setting", 1400, 480))
                .with((gpu, rank) -> gpu.mig = true);
        job("shared", 8, (gpu, rank) -> gpu.holdIf(rank == 1, "clocks_setting", 1400, 480))
                .with((gpu, rank) -> gpu.jobs = rank == 1 ? List.of("shared", "guest") : gpu.jobs);
    }

    private static void hungJobs() {
        hang("all-spin", 16, (gpu, rank) -> {});
        hang("one-idle", 16, (gpu, rank) -> gpu.busy = rank == 10 ? 0 : 1);
        hang("one-spins", 8, (gpu, rank) -> gpu.busy = rank == 0 ? 1 : 0);
        hang("one-lost", 8, (gpu, rank) -> gpu.lost = rank == 5);
        hang("one-left", 8, (gpu, rank) -> gpu.jobs = rank == 5 ? List.of() : gpu.jobs);
        hang("node-died", 9, (gpu, rank) -> gpu.scraped = rank < 8);
        hang("timed-out", 8, (gpu, rank) -> {}).endedAgo(200);
        hang("old-namespace", 2, (gpu, rank) -> {}).with((gpu, rank) -> gpu.uuidLabel = "uuid");
        hang("no-links", 8, (gpu, rank) -> {}).with((gpu, rank) -> {
            gpu.nvLinkMegabytes = NaN;
            gpu.railBytes = NaN;
        });
        job("beside-another", 8, (gpu, rank) -> {
            gpu.jobs = rank < 3 ? gpu.jobs : List.of("neighbour");
            gpu.spinIf(rank < 3 && gpu.minutesLeft < 10);
            gpu.railBytes = rank < 2 ? gpu.railBytes : 1e10;
        });
        job("went-on", 8, (gpu, rank) -> gpu.spinIf(gpu.minutesLeft >= 5 && gpu.minutesLeft < 15));
    }

    private static void waitingJobs() {
        job("short-wait", 8, (gpu, rank) -> gpu.spinIf(gpu.minutesLeft < 5));
        job("one-evaluates", 8, (gpu, rank) -> gpu.spinIf(rank > 0));
        hang("uses-nvlink", 8, (gpu, rank) -> gpu.nvLinkMegabytes = 40);
        hang("uses-rdma", 8, (gpu, rank) -> gpu.railBytes = rank == 6 ? 2e8 : 0);
        hang("seldom-scraped-rdma", 8, (gpu, rank) -> gpu.railBytes = 2e8).scrapedEvery(2);
        job("worker-unseen", 9, (gpu, rank) -> {
            gpu.spinIf(rank < 8);
            gpu.busy = rank < 8 ? gpu.busy : NaN;
            gpu.watts = rank < 8 ? gpu.watts : NaN;
        });
        hang("uses-pcie", 8, (gpu, rank) -> gpu.pcieBytes = rank == 0 ? 2e9 : 1e6);
        hang("uses-memory", 8, (gpu, rank) -> gpu.memoryPercent = 9);
        hang("computes-in-bursts", 8, (gpu, rank) -> gpu.peakWatts = 560);
        hang("all-idle", 8, (gpu, rank) -> gpu.busy = 0);
        hang("no-memory-series", 8, (gpu, rank) -> {}).with((gpu, rank) -> gpu.memoryPercent = NaN);
        hang("unknown-model", 8, (gpu, rank) -> {}).with((gpu, rank) -> gpu.model = "Tesla T4");
        hang("no-temperature", 8, (gpu, rank) -> {}).with((gpu, rank) -> gpu.celsius = NaN);
        hang("no-windows", 8, (gpu, rank) -> {}).with((gpu, rank) -> gpu.busy = NaN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            heat                | SLOW | heat-1 3      | 1400 MHz (peers: 1980) for 20 min, held down by heat
            brake               | SLOW | brake-0 1     | held down by a hardware slowdown or power brake
            low-limit           | SLOW | low-limit-0 1 | held down by a lower power limit than theirs
            locked              | SLOW | locked-0 1    | held down by a clock setting
            restarted           | SLOW | restarted-0 1 | for 20 min
            no-reasons          | SLOW | no-reasons-0 1 | 1500 MHz
            slow-in-heavy-stage | SLOW | slow-in-heavy-stage-1 1 | 1300 MHz (peers: 1700)
            others-spin         | SLOW | others-spin-0 1 | 345 MHz (peers: 1980) for 20 min, held down by heat
            others-rest         | SLOW | others-rest-0 1 | power brake
            seldom-scraped      | SLOW | seldom-scraped-0 1 | held down by heat
            hot                 | HOT  | hot-0 4       | 83 C (peers: 66)
            one-idle            | HUNG | one-idle-1 2  | was idle while the others spun
            one-spins           | HUNG | one-spins-0 0 | spun while the others were idle
            one-lost            | HUNG | one-lost-0 5  | gave no readings
            one-left            | HUNG | one-left-0 5  | had left the job
            node-died           | HUNG | node-died-1 0 | gave no readings
            """)
    void namesTheOneGpuToLookAt(String job, Hint.Kind kind, String gpu, String detail) throws IOException {
        for (List<Hint> hints : List.of(advice(job).hints(), ofFleet(job))) {
            assertThat(hints).extracting(Hint::kind).containsExactly(kind);
            assertThat(hints.get(0).gpus())
                    .extracting(place -> place.node() + " " + place.gpu())
                    .containsExactly(gpu);
        }
        assertThat(advice(job).hints().get(0).gpus().get(0).detail()).contains(detail);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "busiest", "busiest-throttles", "site-cap", "site-lock-and-cap", "bursts-at-the-cap", "idles-more",
                        "back-row",
                "air-beside-liquid", "mixed-models", "brief", "moves-around", "short-wait", "one-evaluates",
                        "uses-nvlink",
                "uses-rdma", "uses-pcie", "uses-memory", "computes-in-bursts", "all-idle", "low-site-cap",
                        "seldom-scraped-rdma"
            })
    void aLookAlikeIsJudgedAndNotFlagged(String job) throws IOException {
        assertThat(advice(job)).isEqualTo(new Advice(List.of(), List.of()));
        assertThat(ofFleet(job)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "pair, without 4 of one model",
        "mig, divided by MIG",
        "shared, are shared",
        "no-memory-series, DCGM_FI_DEV_MEM_COPY_UTIL",
        "unknown-model, idle power of the Tesla T4",
        "no-temperature, DCGM_FI_DEV_GPU_TEMP",
        "worker-unseen, window_mean",
        "no-windows, window_mean"
    })
    void saysWhatItCouldNotJudge(String job, String reason) throws IOException {
        Advice advice = advice(job);

        assertThat(advice.hints()).isEmpty();
        assertThat(advice.notJudged()).singleElement().asString().contains("Job " + job, reason);
        assertThat(ofFleet(job)).isEmpty();
    }

    @Test
    void onlyASuspectsOlderSlicesAreRead() throws IOException {
        Queries real = prometheus.queries();
        List<String> longReads = new ArrayList<>();
        Queries watched = new Queries() {
            @Override
            public List<Series> at(String expression, Instant time) throws IOException {
                return real.at(expression, time);
            }

            @Override
            public List<Series> between(String expression, Instant start, Instant end, Duration step)
                    throws IOException {
                List<Series> rows = real.between(expression, start, end, step);
                if (expression.contains("sm_clock") && start.isBefore(end.minus(step))) {
                    rows.forEach(row -> longReads.add(agents.nodeOf(row)));
                }
                return rows;
            }
        };

        assertThat(new Advisor(watched, agents).forFleet(NOW)).isEqualTo(fleet);
        assertThat(longReads)
                .contains("heat-0", "heat-1", "hot-0", "all-spin-0", "no-windows-0")
                .doesNotContain("back-row-0", "idles-more-0", "one-evaluates-0", "all-idle-0");
    }

    @Test
    void whatOnlyOlderSlicesShowStillCountsInTheFleet() {
        assertThat(ofFleet("saves-now")).extracting(Hint::kind).containsExactly(Hint.Kind.SLOW);
        assertThat(fleet.notJudged()).anyMatch(note -> note.startsWith("Job divided-earlier") && note.contains("MIG"));
        assertThat(fleet.notJudged()).noneMatch(note -> note.contains("lost-lately"));
    }

    @Test
    void aHangInWhichAllSpinNamesNoGpu() throws IOException {
        Hint hint = advice("all-spin").hints().get(0);

        assertThat(hint.message())
                .isEqualTo("For at least 10 min, 16 of its 16 GPUs read as busy at idle power (152 W) with no memory,"
                        + " NVLink or RDMA traffic, and none worked.");
        assertThat(hint.since()).isEqualTo(NOW.minusSeconds(600));
        assertThat(hint.gpus()).isEmpty();
        assertThat(hint.notSeen()).isEmpty();
        assertThat(ofFleet("all-spin")).containsExactly(hint);
        assertThat(ofFleet("old-namespace")).extracting(Hint::notSeen).containsExactly(List.of());
    }

    @Test
    void aWholeNodeThatHoldsTheOtherBackIsNamed() {
        assertThat(ofFleet("node-braked"))
                .flatExtracting(Hint::gpus)
                .hasSize(8)
                .allMatch(place -> place.node().equals("node-braked-1"));
    }

    @Test
    void aNeighboursTrafficDoesNotHideAHang() throws IOException {
        for (List<Hint> hints : List.of(advice("beside-another").hints(), ofFleet("beside-another"))) {
            assertThat(hints).extracting(Hint::kind).containsExactly(Hint.Kind.HUNG);
            assertThat(hints.get(0).message()).doesNotContain("RDMA");
            assertThat(hints.get(0).notSeen()).singleElement().asString().contains("another job shares the node");
        }
    }

    @Test
    void aMissingSeriesIsNotCalledNoTraffic() throws IOException {
        Hint hint = advice("no-links").hints().get(0);

        assertThat(hint.message()).contains("no memory traffic").doesNotContain("NVLink", "RDMA");
        assertThat(hint.notSeen()).hasSize(2);
        assertThat(advice("no-reasons").hints().get(0).notSeen()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"timed-out, HUNG, 200, false", "went-on, HUNG, 6, true", "slow-earlier, SLOW, 124, false"})
    void whatIsOverShowsOnlyUnderItsJob(String job, Hint.Kind kind, int minutesAgo, boolean wentOn) throws IOException {
        assertThat(advice(job).hints()).singleElement().satisfies(hint -> {
            assertThat(hint.kind()).isEqualTo(kind);
            assertThat(Duration.between(hint.until(), NOW)).hasMinutes(minutesAgo);
            assertThat(hint.message().endsWith("Then it went on.")).isEqualTo(wentOn);
        });
        assertThat(ofFleet(job)).isEmpty();
    }

    /** PyTorch ends a hang after ten minutes, wherever those fall among the slices. */
    @Test
    void aHangOfTenMinutesIsFoundAtAnyOffset() throws IOException {
        MadeUpJob job = JOBS.get("timed-out");
        for (int seconds = 0; seconds < 240; seconds += 35) {
            Advice advice = advisor.forJob(
                    "j",
                    List.of("timed-out-0"),
                    holder -> true,
                    job.start(),
                    job.end().plusSeconds(seconds));
            assertThat(advice.hints()).extracting(Hint::kind).containsExactly(Hint.Kind.HUNG);
            assertThat(advice.hints().get(0).gpus()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA H100 80GB HBM3, 230", "NVIDIA-H100-PCIe, 140", "NVIDIA H100 PCIe, 140", "NVIDIA H200, 230",
        "NVIDIA H20, 170", "NVIDIA GB200, 350", "NVIDIA A100-SXM4-80GB, 130", "Tesla V100S-PCIE-32GB, 100",
        "NVIDIA L40S, 130", "NVIDIA L4, NaN", "NVIDIA RTX A1000, NaN", "NVIDIA RTX A4000, NaN"
    })
    void idlePowerFollowsTheModel(String model, double watts) {
        assertThat(Double.valueOf(Thresholds.idleWatts(model))).isEqualTo(Double.valueOf(watts));
    }

    @Test
    void theTextIsShortAndSafeAndTheJsonIsWhole() throws IOException {
        List<Hint.Place> places = IntStream.range(0, 11)
                .mapToObj(gpu -> new Hint.Place("n\u001b[2J", "" + gpu, "GPU-" + gpu, "was idle"))
                .toList();
        Hint hint = new Hint(Hint.Kind.HUNG, "7", NOW, NOW, "Seen.", places, List.of("No rails."), "Look.");
        StringWriter text = new StringWriter();
        StringWriter json = new StringWriter();

        AdviceWriter.text(new Terminal(new PrintWriter(text), false), new Advice(List.of(hint), List.of("Job 8: no.")));
        JsonGenerator generator = Output.beginJson(new PrintWriter(json));
        AdviceWriter.json(generator, new Advice(List.of(hint), List.of()));
        Output.endJson(generator);

        assertThat(text.toString())
                .contains("Job 7 looks hung", "GPU 3 was idle", "7 more", "No rails.", "Job 8: no.")
                .doesNotContain("\u001b", "GPU 4");
        assertThat(json.toString()).contains("\"kind\" : \"hung\"", "GPU-10", "2026-03-02T12:00:00Z", "notJudged");
    }

    private static MadeUpJob add(MadeUpJob job) {
        JOBS.put(job.name(), job);
        return job;
    }

    private static MadeUpJob job(String name, int gpus, BiConsumer<Reading, Integer> change) {
        return add(new MadeUpJob(name, gpus, 20)).with(change);
    }

    /** Every GPU spins for the last ten minutes, but for the change. */
    private static MadeUpJob hang(String name, int gpus, BiConsumer<Reading, Integer> change) {
        return job(name, gpus, (gpu, rank) -> {
            if (gpu.minutesLeft < 10) {
                gpu.spinIf(true);
                change.accept(gpu, rank);
            }
        });
    }

    private static Advice advice(String name) throws IOException {
        MadeUpJob job = JOBS.get(name);
        List<String> nodes =
                agents.nodes().stream().filter(node -> node.startsWith(name)).toList();
        return advisor.forJob(name, nodes, holder -> holder.hpcJob().equals(name), job.start(), job.end());
    }

    private static List<Hint> ofFleet(String job) {
        return fleet.hints().stream().filter(hint -> hint.job().equals(job)).toList();
    }
}

package dev.gpuvitals.fleet.job.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.fleet.joblog.internal.JobVerdict;
import dev.gpuvitals.fleet.joblog.internal.JobVerdict.Blame;
import dev.gpuvitals.fleet.prometheus.internal.BackfilledPrometheus;
import dev.gpuvitals.fleet.prometheus.internal.Queries;
import dev.gpuvitals.fleet.prometheus.internal.QueryPool;
import dev.gpuvitals.fleet.prometheus.internal.Series;
import dev.gpuvitals.health.input.internal.InputException;
import dev.gpuvitals.health.terminal.internal.ProgressLine;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The command on a real Prometheus that holds {@link MadeUpJobs}. */
class JobCommandTest {
    private static final Instant END = MadeUpNode.at(MadeUpNode.END);

    private static BackfilledPrometheus prometheus;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        prometheus = MadeUpJobs.history().serve(folder);
    }

    @AfterAll
    static void stop() {
        if (prometheus != null) {
            prometheus.close();
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            not a victim's Xid, an effect or a later fault | 101   | 2 | a2 GPU 2 GpuFallenOffBus (Xid 79) fatal |
            too close to order, so the NVLink's is second  | 102   | 2 | b2 GPU 1 GpuFallenOffBus (Xid 79) fatal | b1
            undated, in one scrape                         | 103   | 2 | c1 GPU 1 GpuMissing fatal               | c2
            a cause that was found after its effect        | 104   | 2 | d1 PcieFatalError fatal                 |
            a node whose clock is ahead                    | 105   | 2 | e1 GPU 0 Xid 79 (GPU has fallen off the bus) fatal |
            silenced                                       | 106   | 2 | f1 GPU 0 GpuMemoryError (Xid 48) fatal  |
            an agent of the first release                  | 107   | 2 | c3 GPU 1 GpuMissing fatal               |
            an old notice that turned critical             | 108   | 2 | c4 GPU 0 GpuXidError (Xid 119) fatal    |
            from before the job                            | 202   | 2 | h1 GPU 0 GpuMemoryError (Xid 48) stood-before |
            a new fault beside an old one                  | 203   | 2 | i2 GPU 3 GpuFallenOffBus (Xid 79) fatal |
            scraped after the holder had gone              | 204   | 2 | j1 GPU 0 GpuFallenOffBus fatal          |
            under the next tenant                          | 205   | 0 |                                         |
            a lost GPU without its holder or labels        | 206   | 2 | l1 GPU 2 GpuMissing fatal               |
            a GPU lost before the first scrape             | 207   | 2 | m1 GPU 1 GpuFallenOffBus (Xid 79) fatal |
            another tenant's GPU and rail                  | left  | 0 |                                         |
            that tenant                                    | right | 2 | n1 GPU 3 GpuFallenOffBus (Xid 79) fatal |
            a fault of the whole node                      | 302   | 2 | o1 HostMemoryError fatal                |
            a fault that only stops new pods               | 303   | 1 |                                         |
            a node that died, before its peer noticed      | 401   | 2 | q1 Agent or node went silent fatal      |
            restarted agents                               | 402   | 3 |                                         |
            every agent silent at once                     | 403   | 3 |                                         |
            an agent that cannot see                       | 404   | 3 |                                         |
            a Prometheus that drops the conditions         | 405   | 3 |                                         |
            an agent's restart as the job ends             | 406   | 0 |                                         |
            a flap between scrapes, near the end           | 501   | 1 | u1 mlx5_1/1 Port lost its link suspect  |
            a flap that the job outlived, and throttling   | 502   | 1 |                                         |
            only victims' Xids                             | 503   | 0 |                                         |
            the application's Xid                          | 504   | 0 | x1 GPU 1 Xid 13 (Graphics Engine Exception) application |
            a rail that stays down                         | 505   | 2 | y1 mlx5_3/1 RailDown fatal              |
            not a fault that the job had long outlived     | 601   | 2 | late-601 GPU 1 Xid 119 (GSP RPC Timeout) fatal |
            but a lost GPU, after which it hung            | 602   | 2 | early-602 GPU 0 GpuMissing fatal        |
            and no peer's NVLink when a hang is ended      | 603   | 2 | early-603 GPU 0 GpuMemoryError fatal    |
            perhaps after the job had ended well           | 604   | 1 | after GPU 0 GpuFallenOffBus (Xid 79) suspect |
            the same, but the agent saw the job on the GPU | 605   | 2 | named GPU 0 GpuFallenOffBus (Xid 79) fatal |
            a node that is shut down as the job ends       | 606   | 1 | off Agent or node went silent suspect   |
            a victim whose clock is 5 s behind             | 607   | 2 | cause GPU 1 GpuFallenOffBus (Xid 79) fatal | behind
            a clock that is ahead, with a few slow rounds  | 608   | 2 | ahead GPU 0 Xid 79 (GPU has fallen off the bus) fatal |
            missed scrapes                                 | 609   | 0 |                                         |
            an agent that cannot see the job's last part   | 611   | 3 |                                         |
            """)
    void namesTheFirstFailure(String story, String job, int exitCode, String failure, String tied) throws IOException {
        Result result = run(job, "-o", "json");
        JsonNode first = result.json().path("firstFailure");

        assertThat(first.isNull() ? null : words(first, "/node", "/subject/name", "/title", "/standing"))
                .isEqualTo(failure);
        assertThat(first.path("tied").findValuesAsText("node"))
                .isEqualTo(Stream.ofNullable(tied).toList());
        assertThat(result.exitCode).isEqualTo(exitCode);
    }

    @Test
    void showsTheNodesThenTheTimelineThenTheFirstFailure() {
        assertThat(run("101").text)
                .containsSubsequence(
                        "12 GPUs on 3 nodes",
                        "a2",
                        "0-3",
                        "TIMELINE",
                        "10:50:00",
                        "a1",
                        "Xid 43",
                        "a2",
                        "Xid 79",
                        "an effect",
                        "a3",
                        "FIRST FAILURE  a2 GPU 2",
                        "0000:3a:00.0 GPU-a2-2",
                        "10:50:10 UTC, 9 min before",
                        "Also",
                        "on a3 GPU 3",
                        "runbook.md#gpufallenoffbus");
        assertThat(run("102").text).contains("cannot tell whether it came before Xid 74");
        assertThat(run("106").text)
                .containsPattern("info +GpuXidError \\(Xid 13\\); until")
                .contains("(Xid 48); silenced");
        assertThat(run("left").text).containsSubsequence("NO FAILURE", "no GPU or rail of the job's", "n1 GPU 3");
    }

    @Test
    void aRequeuedJobHasARunForEachPlace() throws IOException {
        JsonNode report = run("201", "-o", "json").json();

        assertThat(report.path("runs")).hasSize(2);
        assertThat(report.at("/runs/0/nodes").findValuesAsText("node")).containsExactly("g1", "g2");
        assertThat(report.at("/runs/1/nodes").findValuesAsText("node")).containsExactly("g2", "g3");
        assertThat(words(
                        report,
                        "/firstFailure/node",
                        "/firstFailure/time",
                        "/runs/0/end",
                        "/runs/1/start",
                        "/runs/1/end"))
                .isEqualTo("g1 2026-03-01T10:29:50Z 2026-03-01T10:30:00Z 2026-03-01T10:40:00Z");
        assertThat(report.at("/runs/1/timeline")).isEmpty();
        assertThat(run("201", "--since", "2026-03-01 10:33").text)
                .contains("still running", "NO FAILURE")
                .doesNotContain("RUN 2");
    }

    @Test
    void anAgentsRestartIsASilenceAndNothingElse() throws IOException {
        assertThat(timeline("402", "/node", "/kind", "/time", "/last"))
                .containsExactly(
                        "r1 silent 2026-03-01T10:20:30Z 2026-03-01T10:21:30Z",
                        "r2 silent 2026-03-01T10:20:30Z 2026-03-01T10:27:00Z");
    }

    @Test
    void countsFlapsAndThrottlingFromCounters() throws IOException {
        assertThat(timeline("501", "/kind", "/count")).containsExactly("port-flap 1", "port-flap 2", "xid 1");
        assertThat(timeline("502", "/kind", "/reason", "/seconds"))
                .containsExactly("port-flap link_downed", "throttling sw_thermal 300");
        assertThat(timeline("505", "/kind")).containsExactly("port-down", "finding");
    }

    @Test
    void replicasOfPrometheusCountOnce() throws IOException {
        assertThat(timeline("610", "/kind", "/count", "/seconds"))
                .containsExactly("port-flap 1", "port-down 1", "throttling 300");
    }

    @Test
    void daysOfHistoryAreReadToTheScrape() throws IOException {
        JsonNode runs = run("801", "-o", "json").json().path("runs");

        assertThat(runs.valueStream().map(run -> words(run, "/start", "/end")))
                .containsExactly(
                        "2026-02-26T10:01:30Z 2026-02-28T09:49:30Z", "2026-02-28T10:00:30Z 2026-03-01T11:00:00Z");
        assertThat(runs.at("/0/timeline/0/time").asText()).isEqualTo("2026-02-27T10:00:00Z");
    }

    @Test
    void twoThousandGpusFitOnAScreen() {
        String text = run("ml/huge").text;

        assertThat(text)
                .containsSubsequence(
                        "2,000 GPUs on 250 nodes",
                        "big-137",
                        "242 more nodes",
                        "250 nodes",
                        "2,000 GPUs",
                        "Xid 45",
                        "FIRST FAILURE  big-137 GPU 5",
                        "huge-worker-137");
        assertThat(text.lines()).hasSizeLessThan(45).allMatch(line -> line.length() <= 120);
    }

    @ParameterizedTest
    @CsvSource({
        "train, train-0-x7k9p train-1-b2c4d",
        "train-1-b2c4d, train-1-b2c4d",
        "ml/train-v2, train-v2-0-x7k9p",
        "ml/train-1*, train-1-b2c4d train-17-b2c4d",
        "web/twice, twice-0",
        "700_2, 700_2",
        "710, 710+0 710+1",
        "720.batch, 720",
        "720+1, 721",
        "'720,721', 720 721"
    })
    void aNameMeansItsOwnHolders(String name, String holders) throws IOException {
        JsonNode report = run(name, "-o", "json").json();

        assertThat(report.findValues("holders").stream()
                        .flatMap(JsonNode::valueStream)
                        .map(JsonNode::asText))
                .containsExactlyInAnyOrder(holders.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            twice            | fits 2 jobs; name one of ml/twice, web/twice
            700              | name one of 700_1, 700_2
            trian            | from 2026-02-22 12:00:00 UTC to 2026-03-01 12:00:00 UTC. Near names: ml/train.
            web/train        | Near names: ml/train, ml/train-17, ml/train-v2.
            720_4            | sacct -nXPo JobIDRaw -j 720_4
            brief            | a finding names it: GpuFallenOffBus on m1 GPU 2
            t.*")}           | knows no Slurm job, workload or pod
            101 --since 2026-03-01T11:30Z | knows no Slurm job
            101 --since soon | is not a past time
            101 --since 1h   | must be before --until
            a/b -n c         | is not in the namespace
            101 --prometheus-selector cluster=none | scraped no agent
            """)
    void saysWhyThereIsNoAnswer(String words, String message) {
        assertThatThrownBy(() -> run(words.split(" ", -1)))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aLabelStaysText() {
        assertThat(run("odd*").text).contains("odd\\u001b[31m\"$(x)").doesNotContain("\u001b");
    }

    @Test
    void noQueryThatFailsLeavesAHealthyReport() throws IOException {
        Queries real = prometheus.queries();
        for (String metric : List.of(
                "workload_info",
                "agent_info",
                "finding_detail",
                "finding_since",
                "xid_last",
                "rail_",
                "throttled",
                "_condition")) {
            Queries failing = new Queries() {
                @Override
                public List<Series> at(String expression, Instant time) throws IOException {
                    return real.at(checked(expression), time);
                }

                @Override
                public List<Series> between(String expression, Instant start, Instant end, Duration step)
                        throws IOException {
                    return real.between(checked(expression), start, end, step);
                }

                private String checked(String expression) throws IOException {
                    if (expression.contains(metric)) {
                        throw new IOException("partial");
                    }
                    return expression;
                }
            };

            assertThatThrownBy(() -> read(failing, "503", null)).as(metric).hasMessage("partial");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            101      | HARDWARE    | A2.cluster.local       | agree        | agree on a2
            101      | HARDWARE    | a3                     | disagree     | blame hardware on a3, but the metrics show GpuFallenOffBus (Xid 79) on a2
            101      | APPLICATION | a1                     | disagree     | blame the application on a1
            101      | UNKNOWN     |                        | metrics-only | name no node
            101      | HARDWARE    | elsewhere              | unrelated    | another job's
            102      | HARDWARE    | b1                     | agree        | settles what the metrics could not order
            201      | HARDWARE    | g3                     | logs-only    | The metrics show no failure
            503      | APPLICATION | w1                     | agree        | no failure of a node
            train-v2 | HARDWARE    | z1                     | agree        | agree on z1.example.org
            train-v2 | UNKNOWN     | train-v2-0.svc.ml      | agree        | They differ on the GPU
            """)
    void setsTheLogsAgainstTheMetrics(String job, Blame blame, String host, String agreement, String message)
            throws IOException {
        JobVerdict logs = new JobVerdict(
                blame,
                host,
                3,
                "0000:3A:00.0",
                null,
                null,
                "It failed.",
                "Look.",
                List.of(),
                List.of(),
                List.of(),
                0,
                Stream.ofNullable(host).toList());

        LogJoin join = read(prometheus.queries(), job, logs).logs();

        assertThat(join.agreement().label()).isEqualTo(agreement);
        assertThat(join.message()).contains(message);
    }

    @Test
    void readsTheLogsThatItIsGiven(@TempDir Path logs) throws IOException {
        Files.writeString(logs.resolve("slurm-101.out"), """
                [rank6]: torch.distributed.DistBackendError: NCCL error in: ProcessGroupNCCL.cpp:1970, unhandled cuda error
                a2:4711:4711 [2] NCCL INFO comm 0x55d0 rank 6 nranks 12 cudaDev 2 busId 3a000 - Init COMPLETE
                [rank6]: RuntimeError: CUDA error: uncorrectable ECC error encountered
                srun: error: a2: task 6: Exited with exit code 1
                """);

        assertThat(run("101", "--logs", logs.toString()).text)
                .containsSubsequence("FIRST FAILURE  a2", "agree on a2", "hardware is to blame");
        assertThatThrownBy(() -> run("101", "--logs", logs.resolve("absent").toString()))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("absent");
    }

    private static JobReport read(Queries queries, String job, JobVerdict logs) throws IOException {
        try (QueryPool pool = new QueryPool(new Runner(), ProgressLine.none())) {
            return new JobReader(queries, pool)
                    .read(JobName.parse(job, ""), new Span(MadeUpNode.START, END), () -> Optional.ofNullable(logs));
        }
    }

    private static List<String> timeline(String job, String... members) throws IOException {
        JsonNode runs = run(job, "-o", "json").json().path("runs");
        assertThat(runs).hasSize(1);
        return runs.at("/0/timeline")
                .valueStream()
                .map(event -> words(event, members))
                .toList();
    }

    private static String words(JsonNode object, String... members) {
        return Stream.of(members)
                .map(object::at)
                .filter(value -> value.isValueNode() && !value.isNull())
                .map(JsonNode::asText)
                .collect(Collectors.joining(" "));
    }

    private static Result run(String... words) {
        JobCommand command = new JobCommand();
        StringWriter out = new StringWriter();
        new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(out))
                .parseArgs(Stream.concat(
                                Stream.of("--prometheus", prometheus.url(), "--until", END.toString()),
                                Stream.of(words))
                        .toArray(String[]::new));
        try {
            int exitCode = command.call();
            return new Result(exitCode, out.toString());
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private record Result(int exitCode, String text) {
        JsonNode json() throws IOException {
            return new ObjectMapper().readTree(text);
        }
    }
}

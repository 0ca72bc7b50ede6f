package dev.gpuvitals.fleet.prometheus.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way to scrape the agents is one cluster of a real Prometheus. */
class AgentsTest {
    private static final Instant END = Instant.parse("2026-03-01T12:00:00Z");
    private static final Instant START = END.minusSeconds(3600);
    private static final Instant HALF = END.minusSeconds(1800);
    private static final String ODD = "a\"b\\c\n.*(é|{up}$";

    private static BackfilledPrometheus prometheus;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        BackfilledPrometheus.History history = new BackfilledPrometheus.History(Duration.ofSeconds(30));
        String pod = "namespace=\"ml\",pod=\"train-0\",container=\"main\"";
        String own = "namespace=\"ml\",pod=\"agent-x\",container=\"agent\"";
        String renamed = "exported_namespace=\"ml\",exported_pod=\"train-0\",exported_container=\"main\"";
        scrape(history, "defaults", "", "node=\"gpu-1\"", pod, "");
        scrape(history, "chart", "node=\"gpu-1\",", "node=\"gpu-1\"", pod, "");
        scrape(history, "honoured", "node=\"gpu-1\",", "node=\"host\"," + own, pod, own + ",");
        scrape(
                history,
                "renamed",
                "node=\"gpu-1\",",
                "node=\"gpu-1\",exported_node=\"host\"," + own,
                own + "," + renamed,
                own + ",");
        scrape(history, "replicas\",replica=\"a", "", "node=\"gpu-1\"", pod, "");
        scrape(history, "replicas\",replica=\"b", "", "node=\"gpu-1\"", pod, "");
        scrape(history, "other", "", "node=\"gpu-9\"", pod, "");
        String moved = "gpuvitals_agent_info{cluster=\"moved\",job=\"m\",instance=\"%s\",node=\"%s\"}";
        history.add(moved.formatted("10.0.0.1:9400", "gpu-1"), START, HALF, 1)
                .add(moved.formatted("10.0.0.2:9400", "gpu-1"), HALF.plusSeconds(30), END, 1)
                .add(moved.formatted("10.0.0.1:9400", "gpu-2"), HALF.plusSeconds(30), END, 1)
                .add("gpuvitals_odd{name=\"a\\\"b\\\\c\\n.*(é|{up}$\",cluster=\"odd\"}", START, END, 1)
                .add("gpuvitals_odd{name=\"other\",cluster=\"odd\"}", START, END, 1);
        prometheus = history.serve(folder);
    }

    private static void scrape(
            BackfilledPrometheus.History history, String cluster, String node, String info, String pod, String noPod) {
        String target = "{cluster=\"" + cluster + "\",job=\"any (name)\",instance=\"10.0.0.1:9400\",";
        history.add("gpuvitals_agent_info" + target + info + "}", START, END, 1)
                .add("gpuvitals_source_up" + target + node + "source=\"nvml\"}", START, END, 1)
                .add("gpuvitals_gpu_workload_info" + target + node + pod + ",gpu=\"0\"}", START, END, 1)
                .add("gpuvitals_gpu_workload_info" + target + node + noPod + "hpc_job=\"7\",gpu=\"1\"}", START, END, 1);
    }

    @AfterAll
    static void stop() {
        if (prometheus != null) {
            prometheus.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"defaults,gpu-1", "chart,gpu-1", "honoured,host", "renamed,host", "replicas,gpu-1"})
    void aSeriesHasTheSameNodeAndHolderHoweverItWasScraped(String cluster, String ownName) throws IOException {
        Queries queries = prometheus.queries("--prometheus-selector", "cluster=" + cluster);
        Agents agents = Agents.read(queries, START, END);
        List<Series> held = queries.at(
                "group by (%s, %s) (gpuvitals_gpu_workload_info{%s})"
                        .formatted(Agents.TARGET, GpuUser.LABELS, agents.matcher(List.of("gpu-1"))),
                END);

        assertThat(agents.nodes()).containsExactly("gpu-1");
        assertThat(agents.ownNames("gpu-1")).containsExactly(ownName);
        assertThat(held).extracting(agents::nodeOf).containsExactly("gpu-1", "gpu-1");
        assertThat(held)
                .extracting(agents::userOf)
                .containsExactlyInAnyOrder(new GpuUser("ml", "train-0", "main", ""), new GpuUser("", "", "", "7"));
    }

    @Test
    void anAddressThatPassesToAnotherNodeIsToldApartByTime() throws IOException {
        Agents agents = Agents.read(prometheus.queries("--prometheus-selector", "{cluster='moved'}"), START, END);
        Series series = new Series(Map.of("job", "m", "instance", "10.0.0.1:9400"), List.of());

        assertThat(agents.nodes()).containsExactly("gpu-1", "gpu-2");
        assertThat(agents.nodeOf(series, HALF.minusSeconds(10))).isEqualTo("gpu-1");
        assertThat(agents.nodeOf(series, HALF.plusSeconds(30))).isEqualTo("gpu-2");
    }

    @Test
    void twoClustersAtOneAddressAreNotMixedUp() {
        Queries both = prometheus.queries("--prometheus-selector", "cluster=~\"defaults|other\"");

        assertThatIOException()
                .isThrownBy(() -> Agents.read(both, START, END))
                .withMessageContaining("several clusters");
    }

    @Test
    void aPrometheusWithoutOurSeriesIsAFailure() {
        assertThatIOException()
                .isThrownBy(() -> Agents.read(prometheus.queries("--prometheus-selector", "cluster=none"), START, END))
                .withMessageContaining("{cluster=\"none\"} has no gpuvitals_agent_info");
    }

    @Test
    void textStaysTextInAQuery() throws IOException {
        Queries queries = prometheus.queries("--prometheus-selector", "cluster=odd");

        for (String matcher : List.of("=" + PromQl.string(ODD), "=~" + PromQl.anyOf(List.of(ODD, "o.*")))) {
            assertThat(queries.at("gpuvitals_odd{name" + matcher + "}", END))
                    .extracting(series -> series.label("name"))
                    .containsExactly(ODD);
        }
    }

    @Test
    void theServersOwnErrorIsPassedOn() {
        assertThatIOException()
                .isThrownBy(() -> prometheus.queries().at("sum(", END))
                .withMessageContainingAll("answered 400", "parse error");
    }
}

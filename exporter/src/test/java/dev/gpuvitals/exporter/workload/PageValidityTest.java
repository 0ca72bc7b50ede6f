package dev.gpuvitals.exporter.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.gpuvitals.bindings.field.Field;
import dev.gpuvitals.bindings.field.FieldCatalog;
import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.Quantity;
import dev.gpuvitals.exporter.exposition.DcgmSeries;
import dev.gpuvitals.exporter.exposition.DerivedSeries;
import dev.gpuvitals.exporter.exposition.LabelStyle;
import dev.gpuvitals.exporter.metrics.OwnSeries;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.state.AgentState;
import dev.gpuvitals.exporter.telemetry.Bench;
import dev.gpuvitals.exporter.text.Pages;
import dev.gpuvitals.exporter.window.Windows;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.health.kube.KubeConnection;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.model.Verdict;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;

/** The whole page, made from hostile counters files, pod labels, containers and jobs, as Prometheus's own parser reads it. */
class PageValidityTest {
    private static final Duration WINDOW = Duration.ofMinutes(5);
    private static final List<Field> FIELDS =
            Stream.of(1, 50, 112, 150, 155, 230, 252).map(FieldCatalog::get).toList();
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*+)\"", Pattern.DOTALL);

    @Tag("slow")
    @Property(seed = "7", tries = 80)
    void noInputMakesAnInvalidPageOrARepeatedSeries(
            @ForAll("files") String file,
            @ForAll("podLabels") Map<String, String> labels,
            @ForAll("text") String job,
            @ForAll("text") String fieldText,
            @ForAll boolean underKubernetes)
            throws IOException {
        Optional<CounterList> counters = load(file);
        Assume.that(counters.isPresent());
        Path root = Files.createTempDirectory("page");
        Scene scene = new Scene(root, "labels", "virtual", "containers", underKubernetes ? "" : "no-kubelet");
        runContainers(scene, job, job + " ", fieldText, job + "x".repeat(128) + 1, job + "x".repeat(128) + 2);
        for (String pod : underKubernetes ? List.of("a", "b") : List.<String>of()) {
            scene.give(pod, "GPU-aaaa::0");
            scene.pods.add(new KubeConnection.Pod("ml", pod, "u", labels));
        }
        Path jobs = scene.write("jobs/1", job + "\n" + job + " \n" + fieldText);
        String page = render(counters.get(), scene.map(), fieldText);

        Path saved = Files.write(root.resolve("page"), page.getBytes(UTF_8));
        ChildProcess.Result check =
                ChildProcess.run(ChildProcess.command(TestServers.require("promtool"), "check", "metrics")
                        .redirectInput(saved.toFile()));
        for (Path made : List.of(saved, jobs, jobs.getParent(), root)) {
            Files.delete(made);
        }
        // promtool exits 3 for dcgm-exporter's names, which break its style, and 1 for a page that it cannot parse.
        assertThat(check.exitCode()).as(check.output()).isIn(0, 3);
        assertThat(check.output()).doesNotContain("gpuvitals_");
        assertThat(page).doesNotContainPattern("[\\p{Cc}&&[^\\n\\t]]");
        assertThat(Arrays.stream(page.split("\n", -1))
                        .filter(line -> line.contains("{") && !line.startsWith("#"))
                        .map(PageValidityTest::identity))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    @Provide
    Arbitrary<String> text() {
        Arbitrary<String> piece = Arbitraries.oneOf(
                Arbitraries.of(
                        "\"",
                        "\\",
                        "\n",
                        "\r",
                        "\\n",
                        "} 1",
                        ",",
                        "#",
                        " ",
                        "{",
                        "=",
                        "\ud800",
                        "\ud801",
                        "\0",
                        "\033[2J",
                        "é",
                        "gpu",
                        "err_code"),
                Arbitraries.strings().ofMaxLength(3));
        return piece.list().ofMaxSize(5).map(pieces -> String.join("", pieces));
    }

    @Provide
    Arbitrary<Map<String, String>> podLabels() {
        return Arbitraries.maps(text(), text()).ofMaxSize(4);
    }

    @Provide
    Arbitrary<String> files() {
        List<String> names = new ArrayList<>(List.of("dcgm_gpu_temp", "DCGM_FI_DEV_FB_USED_BYTES"));
        FIELDS.forEach(field -> names.add(field.name()));
        FIELDS.forEach(field -> names.addAll(field.aliases()));
        Arrays.stream(Quantity.Derived.values()).forEach(derived -> names.add(derived.counterName()));
        Arrays.stream(Quantity.OfEngine.values()).forEach(kind -> names.add(kind.counterName()));
        return Combinators.combine(
                        Arbitraries.of(names),
                        Arbitraries.of("gauge", "counter", "label", "untyped", "histogram"),
                        text())
                .as((name, type, help) -> name + ", " + type + ", " + help.replaceAll("[\r\n\0]", " "))
                .list()
                .ofMaxSize(25)
                .map(rows -> String.join("\n", rows));
    }

    private static void runContainers(Scene scene, String... names) throws IOException {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        for (String name : names) {
            list.addObject().put("Id", "c" + list.size()).putArray("Names").add("/" + name);
        }
        ContainerList.names(new ObjectMapper().writeValueAsBytes(list))
                .forEach((id, name) ->
                        scene.containers.add(new HostContainer(id, name, List.of("all", "1", "MIG-1111"))));
    }

    private static Optional<CounterList> load(String file) {
        try {
            return Optional.of(CounterList.parse("counters.csv", file));
        } catch (UsageException refused) {
            assertThat(refused).hasMessageContaining("counters.csv");
            return Optional.empty();
        }
    }

    private static String render(CounterList counters, WorkloadMap workloads, String fieldText) {
        Bench bench = new Bench(FIELDS.stream().map(Field::id).toArray(Integer[]::new));
        bench.discover(Scene.ENTITIES.toArray(Entity[]::new));
        for (int entity = 0; entity < Scene.ENTITIES.size(); entity++) {
            for (Field field : FIELDS) {
                if (field.isNumeric()) {
                    bench.sample(entity, field.id(), 7);
                } else {
                    bench.intake.event(new SourceEvent.Text(entity, field.id(), fieldText));
                }
            }
        }
        bench.intake.event(new SourceEvent.Watches(List.of()));
        bench.intake.event(new SourceEvent.Imex(true, List.of()));
        bench.intake.event(new SourceEvent.Policies(true, List.of(new SourceEvent.Policy(1, 150, true, 1, 2, 3, 4))));
        XidTally xids = new XidTally(WINDOW);
        xids.count(Scene.FIRST.pci().orElseThrow(), 31, "application", Instant.EPOCH, 0);
        DcgmSeries dcgm = new DcgmSeries(
                new LabelStyle(Optional.of(fieldText), false, false),
                (entity, all) -> true,
                new DerivedSeries(xids, WINDOW, new Windows(List.of(), WINDOW, WINDOW), WINDOW, true));
        Report report = new Report(Verdict.UNKNOWN, List.of(), List.of(), List.of());
        AgentState state = new AgentState(
                fieldText,
                report,
                bench.read(),
                0,
                0,
                counters,
                Optional.empty(),
                workloads,
                List.of(),
                WorkloadStatus.NONE,
                Optional.empty());
        return Pages.render(page -> {
            dcgm.write(page, state.readings(), counters, workloads);
            new OwnSeries(xids).write(page, state);
        });
    }

    private static String identity(String line) {
        Map<String, String> labels = new TreeMap<>();
        for (Matcher label = LABEL.matcher(line); label.find(); ) {
            assertThat(labels.put(label.group(1), label.group(2)))
                    .as("a repeated label in %s", line)
                    .isNull();
        }
        labels.values().removeIf(String::isEmpty);
        return line.substring(0, line.indexOf('{')) + labels;
    }
}

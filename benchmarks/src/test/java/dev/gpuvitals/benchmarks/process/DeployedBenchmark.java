package dev.gpuvitals.benchmarks.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.benchmarks.process.SideBySide.Cost;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.KubeCluster;
import dev.gpuvitals.health.testing.TestServers;
import io.fabric8.kubernetes.api.model.NodeCondition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged program beside dcgm-exporter, as people run them. docs/performance.md has the method. */
class DeployedBenchmark {
    private static final int WARM_UP = Integer.getInteger("deployed.warmUp", 120);
    private static final int SECONDS = Integer.getInteger("deployed.seconds", 300);
    private static final int LAUNCHES = 7;

    private final Path home = Path.of(System.getProperty(
            "gpuvitals.home",
            TestServers.checkout().resolve("exporter/target/gpu-vitals").toString()));
    private final List<String> nodes = new ArrayList<>();

    @TempDir
    Path folder;

    @Test
    void besideDcgmExporter() throws IOException, InterruptedException {
        Path libraries = Path.of(System.getenv().getOrDefault("GPU_VITALS_TEST_LIBRARIES", ""));
        assertThat(Stream.of(
                        "libdcgm.so.4", "libnvidia-ml.so.1", "config.yaml", "dcgm-exporter", "default-counters.csv"))
                .as("the files in $GPU_VITALS_TEST_LIBRARIES; see docs/performance.md")
                .allSatisfy(name -> assertThat(libraries.resolve(name)).exists());
        // As the packages do it. Maven has just laid the jars out anew.
        ChildProcess.run(home.resolve("bin/gpu-vitals"), "archive-classes", "--if-missing")
                .orFail();
        try (MockNode node = new MockNode(folder, libraries.toAbsolutePath())) {
            String theirs = command(node, "dcgm-exporter", libraries.resolve("dcgm-exporter"))
                    // It would look for libdcgm in the machine's own list of libraries.
                    + " --disable-startup-validate -f " + Exporter.quoted(libraries.resolve("default-counters.csv"));
            List<String> deployed = List.of(theirs, ours(node, "gpu-vitals"));
            List<Double> launches = SideBySide.launches(deployed, LAUNCHES);
            List<Cost> defaults = new SideBySide(15, WARM_UP, SECONDS, node.files::carryTraffic).measure(deployed);
            String matched = " -c 1000 --fast-interval 0 --source ";
            List<Cost> eachSecond = new SideBySide(1, WARM_UP / 2, SECONDS / 2, node.files::carryTraffic)
                    .measure(List.of(
                            theirs + " -c 1000",
                            ours(node, "at 1 s with DCGM") + matched + "dcgm",
                            ours(node, "at 1 s with NVML") + matched + "nvml"));
            report(launches, defaults, eachSecond);
        }
        // An agent that could not see its node, or never wrote to the API server, would have cost something else.
        assertThat(nodes)
                .allSatisfy(name -> assertThat(KubeCluster.shared().conditions(name))
                        .filteredOn(condition -> condition.getType().endsWith("Unhealthy"))
                        .isNotEmpty()
                        .extracting(NodeCondition::getStatus)
                        .containsOnly("False"));
    }

    private String ours(MockNode node, String name) {
        KubeCluster cluster = KubeCluster.shared();
        String nodeName = cluster.newNode();
        nodes.add(nodeName);
        return command(node, name, home.resolve("bin/gpu-vitals"))
                + " --host-root " + Exporter.quoted(node.root)
                + " --state-dir " + Exporter.quoted(folder.resolve(nodeName))
                + " --kubeconfig " + Exporter.quoted(cluster.adminKubeconfig())
                + " --node-name " + nodeName;
    }

    private static String command(MockNode node, String name, Path program) {
        String variables = node.variables.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + Exporter.quoted(variable.getValue()))
                .collect(Collectors.joining(" "));
        return name + "=env " + variables + " " + Exporter.quoted(program) + " -a 127.0.0.1:{port}";
    }

    private void report(List<Double> launches, List<Cost> defaults, List<Cost> eachSecond) throws IOException {
        Cost theirs = defaults.get(0);
        Cost ours = defaults.get(1);
        System.out.printf("%n%-38s%14s%12s%8s%8s%n", "", "dcgm-exporter", "gpu-vitals", "ratio", "target");
        row("CPU a second, ms", theirs.millisASecond(), ours.millisASecond(), 2);
        row("PSS, MiB", theirs.memory().pss(), ours.memory().pss(), 1.8);
        row("PSS if alone, MiB", theirs.memory().alone(), ours.memory().alone(), 1.8);
        row("Launch to a page with readings, s", launches.get(0), launches.get(1), 5);
        row("CPU a scrape, ms", theirs.millisAScrape(), ours.millisAScrape(), 0.1);
        Cost theirsEachSecond = eachSecond.get(0);
        Cost dcgm = eachSecond.get(1);
        row("At 1 s: CPU a second, DCGM, ms", theirsEachSecond.millisASecond(), dcgm.millisASecond(), 0.6);
        row(
                "At 1 s: CPU a second, NVML, ms",
                theirsEachSecond.millisASecond(),
                eachSecond.get(2).millisASecond(),
                0.35);
        row("At 1 s: CPU a scrape, ms", theirsEachSecond.millisAScrape(), dcgm.millisAScrape(), 0.1);
        System.out.printf("%-38s%14d%12d%n", "Series", theirs.series(), ours.series());
        try (Stream<Path> files = Files.list(home.resolve("lib"))) {
            List<Path> jars =
                    files.filter(file -> file.toString().endsWith(".jar")).toList();
            long bytes = jars.stream().mapToLong(jar -> jar.toFile().length()).sum();
            System.out.printf("The agent's libraries: %d jars, %.1f MB; the target is 30%n", jars.size(), bytes / 1e6);
        }
        Stream.concat(defaults.stream(), eachSecond.stream()).forEach(Cost::printProfile);
    }

    private static void row(String measure, double theirs, double ours, double target) {
        double ratio = ours / theirs;
        System.out.printf(
                "%-38s%14.2f%12.2f%8.2f%8.2f  %s%n",
                measure, theirs, ours, ratio, target, ratio <= target ? "met" : "MISSED");
    }
}

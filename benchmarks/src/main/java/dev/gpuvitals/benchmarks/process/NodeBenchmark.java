package dev.gpuvitals.benchmarks.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gpuvitals.exporter.demo.DemoSource;
import dev.gpuvitals.health.model.PciAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Agents with the checks and without them run at the same time on one tree, so other load slows both alike. */
@Command(
        name = "scripts/benchmark node",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures the CPU that watching the rails, the PCIe paths, the fabric and the host adds.")
public final class NodeBenchmark implements Callable<Integer> {
    private static final double TARGET_MILLIS = 2;
    private static final double LEAST_SHOWN_MILLIS = 0.03;

    /** The tree has no runtime that would answer. */
    private static final String NEVER = "runtime-socket,runtime-restarts";

    /** These have something to judge on the tree, and must pass for the figure to count. */
    private static final List<String> BUSY = List.of(
            "rdma-ports",
            "rdma-errors",
            "pcie-width",
            "pcie-errors",
            "gpu-slowdown",
            "gpu-sram",
            "nvlink-errors",
            "nvlink-state",
            "host-memory",
            "host-drives",
            "host-filesystems",
            "host-space");

    private static final String OTHERS = "pcie-acs,nvlink-domain,fabric-health,imex-domain";

    @Parameters(hidden = true)
    private Path launcher = Path.of("bin/gpu-vitals");

    @Option(names = "--functions", description = "PCI functions on the node.")
    private int functions = 4000;

    @Option(names = "--pairs", description = "How many agents run with the checks, and as many without.")
    private int pairs = 2;

    @Option(names = "--warm-up", description = "Seconds before measuring.")
    private int warmUp = 120;

    @Option(names = "--seconds", description = "Seconds to measure. The rarest scan comes every 300.")
    private int seconds = 300;

    @Option(names = "--scrape-interval", description = "Seconds between scrapes.")
    private int scrapeInterval = 1;

    private final List<Exporter> agents = new ArrayList<>();

    public static void main(String[] args) {
        System.exit(new CommandLine(new NodeBenchmark()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (pairs < 1 || seconds < 1 || scrapeInterval < 1) {
            System.err.println("--pairs, --seconds and --scrape-interval must be at least 1");
            return CommandLine.ExitCode.USAGE;
        }
        Path folder = Files.createTempDirectory("gpu-vitals-node");
        try {
            List<PciAddress> gpus = new DemoSource(LargeNode.RAILS)
                    .gpus().stream().map(gpu -> gpu.pci().orElseThrow()).toList();
            LargeNode node = new LargeNode(folder.resolve("host"), gpus, DemoSource.DRIVER_VERSION, functions);
            for (int pair = 0; pair < pairs; pair++) {
                start("with", NEVER, folder);
                start("without", String.join(",", NEVER, OTHERS, String.join(",", BUSY)), folder);
            }
            run(node, warmUp);
            measure(node);
        } finally {
            for (Exporter agent : agents) {
                agent.close();
            }
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        return 0;
    }

    private void start(String name, String disabled, Path folder) throws IOException, InterruptedException {
        Exporter agent = new Exporter(name + "=" + Exporter.quoted(launcher)
                + " -a 127.0.0.1:{port} --source demo --fast-interval 0 --disable-checks " + disabled
                + " --host-root " + Exporter.quoted(folder.resolve("host"))
                + " --state-dir " + Exporter.quoted(folder.resolve("state-" + agents.size())));
        agents.add(agent);
        agent.awaitPage();
    }

    private void measure(LargeNode node) throws IOException, InterruptedException {
        List<ThreadTimes> threads = new ArrayList<>();
        List<Double> before = new ArrayList<>();
        for (Exporter agent : agents) {
            verify(agent);
        }
        for (Exporter agent : agents) {
            ThreadTimes times = new ThreadTimes(agent.pid());
            times.since();
            threads.add(times);
            before.add(agent.cpuMillis() + times.ofChildren());
        }
        double elapsed = run(node, seconds);
        Map<String, Double> addedByThread = new TreeMap<>();
        DoubleSummaryStatistics with = new DoubleSummaryStatistics();
        DoubleSummaryStatistics without = new DoubleSummaryStatistics();
        for (int index = 0; index < agents.size(); index++) {
            Exporter agent = agents.get(index);
            double used = agent.cpuMillis() + threads.get(index).ofChildren() - before.get(index);
            (watches(agent) ? with : without).accept(used / elapsed);
            double weight = (watches(agent) ? 1 : -1) / (elapsed * pairs);
            threads.get(index).since().forEach((name, time) -> addedByThread.merge(name, time * weight, Double::sum));
        }
        for (Exporter agent : agents) {
            verify(agent);
        }
        System.out.println("CPU a second, ms       mean   least    most  series");
        print("with the checks", with, agents.get(0));
        print("without", without, agents.get(1));
        double added = with.getAverage() - without.getAverage();
        System.out.printf(
                "%-19s%8.2f  (the target of %.0f is %s)%n",
                "added", added, TARGET_MILLIS, added <= TARGET_MILLIS ? "met" : "missed");
        double ofLiving =
                addedByThread.values().stream().mapToDouble(Double::doubleValue).sum();
        addedByThread.put("those that ended", added - ofLiving);
        addedByThread.entrySet().stream()
                .filter(thread -> Math.abs(thread.getValue()) >= LEAST_SHOWN_MILLIS)
                .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                .forEach(thread -> System.out.printf("  %-17s%8.2f%n", thread.getKey(), thread.getValue()));
    }

    /** Gives the seconds that it took. */
    private double run(LargeNode node, int duration) throws IOException, InterruptedException {
        long start = System.nanoTime();
        for (int second = 0; second < duration; second++) {
            node.carryTraffic();
            if (second % scrapeInterval == 0) {
                for (Exporter agent : agents) {
                    agent.scraper.scrape(true);
                }
            }
            TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(second + 1L) - System.nanoTime());
        }
        return (System.nanoTime() - start) / 1e9;
    }

    /** A check that skips the tree, or fails on it, would cost something else than on a healthy node. */
    private static void verify(Exporter agent) throws IOException {
        JsonNode status = new ObjectMapper().readTree(agent.scraper.text("/api/v1/status"));
        List<String> passed = new ArrayList<>();
        for (JsonNode check : status.path("checks")) {
            if (check.path("result").asText().equals("passed")) {
                passed.add(check.path("name").asText());
            }
        }
        List<String> wrong = BUSY.stream()
                .filter(check -> passed.contains(check) != watches(agent))
                .toList();
        int rails = status.path("rails").size();
        if (!wrong.isEmpty() || rails != (watches(agent) ? LargeNode.RAILS : 0)) {
            throw new IOException("the agent " + agent.name + " the checks has " + rails
                    + " rails, and an unexpected result of " + wrong + ": " + status.path("checks"));
        }
    }

    private static boolean watches(Exporter agent) {
        return agent.name.equals("with");
    }

    private static void print(String name, DoubleSummaryStatistics cost, Exporter agent) {
        System.out.printf(
                "%-19s%8.2f%8.2f%8.2f%8d%n", name, cost.getAverage(), cost.getMin(), cost.getMax(), agent.series());
    }
}

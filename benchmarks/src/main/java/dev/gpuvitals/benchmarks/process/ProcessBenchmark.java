package dev.gpuvitals.benchmarks.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Steady CPU is noisy, so all the exporters run at the same time, and each figure is the median of several windows. */
@Command(
        name = "scripts/benchmark process",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures exporters side by side, each with all its processes.")
public final class ProcessBenchmark implements Callable<Integer> {
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(5);

    @Parameters(arity = "1..*", paramLabel = "NAME=COMMAND", description = "It must listen on 127.0.0.1:{port}.")
    private List<String> commands = List.of();

    @Option(names = "--warm-up", description = "Seconds of steady scrapes before measuring.")
    private int warmUp = 60;

    @Option(names = "--windows", description = "How many windows to take the median of.")
    private int windows = 5;

    @Option(names = "--window", description = "Seconds in a window.")
    private int window = 20;

    private final List<Exporter> exporters = new ArrayList<>();
    private final Map<String, List<Double>> table = new LinkedHashMap<>();

    public static void main(String[] args) {
        System.exit(new CommandLine(new ProcessBenchmark()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try {
            for (String command : commands) {
                Exporter exporter = new Exporter(command);
                exporters.add(exporter);
                note("launch to /health, s", exporter.awaitHealth());
                note("launch to first page, s", exporter.awaitPage());
                note("CPU until then, s", exporter.cpuMillis() / 1000);
            }
            steady(warmUp);
            List<Double> steady = medianSteady();
            for (int index = 0; index < exporters.size(); index++) {
                Exporter exporter = exporters.get(index);
                Footprint memory = exporter.footprint();
                note("series", (double) exporter.series());
                note("CPU a second, ms", steady.get(index));
                note("PSS, MiB", memory.pss());
                note("PSS if alone, MiB", memory.alone());
                note("CPU a scrape, ms", burst(exporter, steady.get(index)));
            }
            print();
        } finally {
            for (Exporter exporter : exporters) {
                exporter.close();
            }
        }
        return 0;
    }

    private List<Double> medianSteady() throws IOException, InterruptedException {
        List<List<Double>> rounds = new ArrayList<>();
        for (int round = 0; round < windows; round++) {
            rounds.add(steady(window));
        }
        List<Double> medians = new ArrayList<>();
        for (int index = 0; index < exporters.size(); index++) {
            int column = index;
            medians.add(rounds.stream()
                    .map(round -> round.get(column))
                    .sorted()
                    .toList()
                    .get(windows / 2));
        }
        return medians;
    }

    /** Scrapes each once a second with Prometheus's headers, and gives each one's milliseconds of CPU a second. */
    private List<Double> steady(int seconds) throws IOException, InterruptedException {
        List<Double> before = exporters.stream().map(Exporter::cpuMillis).toList();
        long start = System.nanoTime();
        for (int second = 1; second <= seconds; second++) {
            for (Exporter exporter : exporters) {
                exporter.scraper.scrape(true);
            }
            TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
        }
        double elapsed = (System.nanoTime() - start) / 1e9;
        List<Double> costs = new ArrayList<>();
        for (Exporter exporter : exporters) {
            costs.add((exporter.cpuMillis() - before.get(costs.size())) / elapsed);
        }
        return costs;
    }

    /** Scrapes back to back, without gzip, and takes off what the process uses in that time anyway. */
    private static double burst(Exporter exporter, double steadyMillis) throws IOException {
        double before = exporter.cpuMillis();
        long start = System.nanoTime();
        int scrapes = 0;
        for (; System.nanoTime() - start < BURST_NANOS; scrapes++) {
            exporter.scraper.scrape(false);
        }
        return (exporter.cpuMillis() - before - steadyMillis * (System.nanoTime() - start) / 1e9) / scrapes;
    }

    private void note(String measure, double value) {
        table.computeIfAbsent(measure, unused -> new ArrayList<>()).add(value);
    }

    private void print() {
        System.out.printf("%-26s", "");
        exporters.forEach(exporter -> System.out.printf("%15s", exporter.name));
        table.forEach((measure, values) -> {
            System.out.printf("%n%-26s", measure);
            values.forEach(value -> System.out.printf("%15.3f", value));
        });
        System.out.println();
    }
}

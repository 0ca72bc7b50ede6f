package dev.gpuvitals.benchmarks.process;

import dev.gpuvitals.benchmarks.process.SideBySide.Cost;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Compares any commands, as on a node with real GPUs. */
@Command(
        name = "scripts/benchmark process",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures exporters side by side, each with all its processes.")
public final class ProcessBenchmark implements Callable<Integer> {
    @Parameters(arity = "1..*", paramLabel = "NAME=COMMAND", description = "It must listen on 127.0.0.1:{port}.")
    private List<String> commands = List.of();

    @Option(names = "--scrape-interval", description = "Seconds between scrapes.")
    private int scrapeInterval = 15;

    @Option(names = "--warm-up", description = "Seconds before measuring.")
    private int warmUp = 120;

    @Option(names = "--windows", description = "How many windows to measure.")
    private int windows = 5;

    @Option(names = "--window", description = "Seconds in a window.")
    private int window = 60;

    public static void main(String[] args) {
        System.exit(new CommandLine(new ProcessBenchmark()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (scrapeInterval < 1) {
            System.err.println("--scrape-interval must be at least 1");
            return CommandLine.ExitCode.USAGE;
        }
        List<Double> launches = SideBySide.launches(commands, 3);
        List<Cost> costs = new SideBySide(scrapeInterval, warmUp, windows * window, () -> {}).measure(commands);
        print("", "%15s", costs.stream().map(Cost::name));
        print("series", "%15d", costs.stream().map(Cost::series));
        print("launch to first page, s", "%15.2f", launches.stream());
        print("CPU a second, ms", "%15.2f", costs.stream().map(Cost::millisASecond));
        print("CPU a scrape, ms", "%15.2f", costs.stream().map(Cost::millisAScrape));
        print("PSS, MiB", "%15.1f", costs.stream().map(cost -> cost.memory().pss()));
        print(
                "PSS if alone, MiB",
                "%15.1f",
                costs.stream().map(cost -> cost.memory().alone()));
        costs.forEach(Cost::printProfile);
        return 0;
    }

    private static void print(String measure, String format, Stream<?> values) {
        System.out.printf("%-26s", measure);
        values.forEach(value -> System.out.printf(format, value));
        System.out.println();
    }
}

package dev.gpuvitals.benchmarks.explain;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times whole runs of the launcher, so each figure includes starting Java and loading the rules. */
@Command(
        name = "scripts/benchmark explain",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Measures explain on a syslog and on a storm of Xids, without and with a site's rules.")
public final class ExplainBenchmark implements Callable<Integer> {
    private static final int BLOCK = 10_000_000;

    /** Linux gives CPU times in hundredths of a second. */
    private static final double TICKS = 100;

    @Parameters(paramLabel = "LAUNCHER", description = "A bin/gpu-vitals.")
    private String launcher = "";

    @Option(names = "--megabytes", description = "The size of each log.")
    private int megabytes = 1000;

    @Option(names = "--runs", description = "How many runs to take the median of.")
    private int runs = 3;

    public static void main(String[] args) {
        System.exit(new CommandLine(new ExplainBenchmark()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("explain-benchmark");
        Path rules = folder.resolve("site.yaml");
        Path log = folder.resolve("syslog");
        try {
            int count = LogInputs.writeRules(rules);
            System.out.printf("%-22s %10s %6s %8s %6s %6s%n", "log", "site rules", "MB", "seconds", "CPU s", "MB/s");
            for (int linesPerXid : List.of(1000, 1)) {
                write(log, megabytes, linesPerXid);
                String name = linesPerXid == 1 ? "every line an Xid" : "one Xid in " + linesPerXid + " lines";
                measure(name, log, 0, List.of());
                measure(name, log, count, List.of("--rules", rules.toString()));
            }
        } finally {
            Files.deleteIfExists(log);
            Files.deleteIfExists(rules);
            Files.delete(folder);
        }
        return 0;
    }

    private static void write(Path log, int megabytes, int linesPerXid) throws IOException {
        byte[] block = LogInputs.syslog(BLOCK, linesPerXid);
        try (OutputStream out = Files.newOutputStream(log)) {
            for (long written = 0; written < megabytes * 1_000_000L; written += block.length) {
                // A storm's records are remembered, so repeats of them would cost more or less than new ones.
                block = linesPerXid == 1 ? LogInputs.syslog(BLOCK, linesPerXid, written) : block;
                out.write(block);
            }
        }
    }

    private void measure(String name, Path log, int rules, List<String> flags)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(launcher, "explain", log.toString()));
        command.addAll(flags);
        double[] seconds = new double[runs];
        double[] cpu = new double[runs];
        for (int run = 0; run < runs; run++) {
            double cpuBefore = childrenCpu();
            long start = System.nanoTime();
            int status = new ProcessBuilder(command)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start()
                    .waitFor();
            seconds[run] = (System.nanoTime() - start) / 1e9;
            cpu[run] = childrenCpu() - cpuBefore;
            // The log holds only applications' Xids, so any verdict but healthy means that something went wrong.
            if (status != 0) {
                throw new IOException(String.join(" ", command) + " ended with status " + status);
            }
        }
        double size = Files.size(log) / 1e6;
        System.out.printf(
                "%-22s %10d %6.0f %8.2f %6.2f %6.0f%n",
                name, rules, size, median(seconds), median(cpu), size / median(seconds));
    }

    /** The user and system time of the children that have ended, which are fields 16 and 17. */
    static double childrenCpu() throws IOException {
        String stat = Files.readString(Path.of("/proc/self/stat"));
        String[] fromThird = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fromThird[13]) + Long.parseLong(fromThird[14])) / TICKS;
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}

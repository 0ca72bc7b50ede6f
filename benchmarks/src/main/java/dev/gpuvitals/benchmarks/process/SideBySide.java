package dev.gpuvitals.benchmarks.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Exporters that run at the same time, so that other load slows them alike, and are scraped as Prometheus does it.
 *
 * @param scrapeInterval this, the warm-up and the length are in seconds
 * @param beforeScrapes changes what the exporters watch
 */
record SideBySide(int scrapeInterval, int warmUp, int length, Runnable beforeScrapes) {
    private static final double LEAST_SHOWN_MILLIS = 0.05;

    /** Scrapes a whole number of seconds apart would always meet the same moment of a sampling loop. */
    private static final long DRIFT_NANOS = TimeUnit.MILLISECONDS.toNanos(37);

    /**
     * @param millisASecond the mean, over all its processes
     * @param millisAScrape the median of what they used from a request to the end of the reply
     * @param byThread milliseconds a second
     */
    record Cost(
            String name,
            long series,
            double millisASecond,
            double millisAScrape,
            Footprint memory,
            Map<String, Double> byThread) {

        void printProfile() {
            System.out.printf("%n%s, ms of CPU a second by thread%n", name);
            byThread.entrySet().stream()
                    .filter(thread -> thread.getValue() >= LEAST_SHOWN_MILLIS)
                    .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                    .forEach(thread -> System.out.printf("  %-26s%8.2f%n", thread.getKey(), thread.getValue()));
        }
    }

    /** Each command is as {@link Exporter} takes it. */
    List<Cost> measure(List<String> commands) throws IOException, InterruptedException {
        List<Exporter> exporters = new ArrayList<>();
        try {
            for (String command : commands) {
                Exporter exporter = new Exporter(command);
                exporters.add(exporter);
                exporter.awaitPage();
            }
            run(exporters, warmUp);
            return run(exporters, length);
        } finally {
            for (Exporter exporter : exporters) {
                exporter.close();
            }
        }
    }

    /** Seconds to a page with readings, each alone on the machine. They take turns, and each has the median of its own. */
    static List<Double> launches(List<String> commands, int rounds) throws IOException, InterruptedException {
        Map<String, List<Double>> seconds = new HashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (String command : commands) {
                try (Exporter exporter = new Exporter(command)) {
                    seconds.computeIfAbsent(command, unused -> new ArrayList<>())
                            .add(exporter.awaitPage());
                }
            }
        }
        return commands.stream()
                .map(command -> median(seconds.getOrDefault(command, List.of())))
                .toList();
    }

    private List<Cost> run(List<Exporter> exporters, int seconds) throws IOException, InterruptedException {
        List<Meter> meters = new ArrayList<>();
        for (Exporter exporter : exporters) {
            meters.add(new Meter(exporter));
        }
        long start = System.nanoTime();
        long step = TimeUnit.SECONDS.toNanos(scrapeInterval) + DRIFT_NANOS;
        for (int round = 1; round <= Math.max(1, seconds / scrapeInterval); round++) {
            beforeScrapes.run();
            TimeUnit.NANOSECONDS.sleep(start + round * step - System.nanoTime());
            for (Meter meter : meters) {
                meter.scrape();
            }
        }
        double elapsed = (System.nanoTime() - start) / 1e9;
        List<Cost> costs = new ArrayList<>();
        for (Meter meter : meters) {
            costs.add(meter.cost(elapsed));
        }
        return costs;
    }

    private static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    private static final class Meter {
        private final Exporter exporter;
        private final double millisBefore;
        private final List<ThreadTimes> processes = new ArrayList<>();
        private final List<ThreadTimes> inScrapes = new ArrayList<>();
        private final List<Double> scrapes = new ArrayList<>();

        Meter(Exporter exporter) throws IOException {
            this.exporter = exporter;
            for (ProcessHandle process : exporter.tree()) {
                ThreadTimes times = new ThreadTimes(process.pid());
                times.since();
                processes.add(times);
                inScrapes.add(new ThreadTimes(process.pid()));
            }
            millisBefore = millis();
        }

        void scrape() throws IOException, InterruptedException {
            millisSinceLastCall();
            exporter.scraper.scrape(true);
            // The kernel adds a thread's time when it stops running.
            Thread.sleep(2);
            scrapes.add(millisSinceLastCall());
        }

        private double millisSinceLastCall() throws IOException {
            double millis = 0;
            for (ThreadTimes process : inScrapes) {
                millis += process.since().values().stream()
                        .mapToDouble(Double::doubleValue)
                        .sum();
            }
            return millis;
        }

        Cost cost(double seconds) throws IOException {
            double used = millis() - millisBefore;
            Map<String, Double> byThread = new HashMap<>();
            for (ThreadTimes process : processes) {
                String prefix = process == processes.get(0) ? "" : "child: ";
                process.since().forEach((name, time) -> byThread.merge(prefix + name, time / seconds, Double::sum));
            }
            Footprint memory = exporter.footprint();
            return new Cost(exporter.name, exporter.series(), used / seconds, median(scrapes), memory, byThread);
        }

        private double millis() throws IOException {
            return exporter.cpuMillis() + processes.get(0).ofChildren();
        }
    }
}

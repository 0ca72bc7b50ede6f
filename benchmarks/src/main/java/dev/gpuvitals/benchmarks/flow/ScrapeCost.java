package dev.gpuvitals.benchmarks.flow;

import dev.gpuvitals.benchmarks.load.Load;
import dev.gpuvitals.benchmarks.load.Page;
import dev.gpuvitals.benchmarks.process.Scraper;
import dev.gpuvitals.exporter.http.ListenAddress;
import dev.gpuvitals.exporter.http.Reply;
import dev.gpuvitals.exporter.http.Route;
import dev.gpuvitals.exporter.http.WebServer;
import dev.gpuvitals.exporter.http.WebSettings;
import dev.gpuvitals.exporter.page.MetricsPage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The server's CPU and allocation for a scrape over HTTP, as the page grows. */
final class ScrapeCost implements AutoCloseable {
    private static final int SERIES_PER_ROUND = 500_000;
    private static final int MAX_SCRAPES_PER_ROUND = 200;
    private static final int ROUNDS = 15;

    private final int series;
    private final Page page;
    private final WebServer server;
    private final Map<Scrape, List<Cost>> rounds = new EnumMap<>(Scrape.class);

    private ScrapeCost(int series) {
        this.series = series;
        page = new Page(Load.ofSeries(series));
        Route route = Route.anyMethod(request -> {
            boolean gzip = request.acceptsGzip();
            MetricsPage.Lease lease = page.lease(gzip);
            Reply reply = Reply.shared(MetricsPage.CONTENT_TYPE, lease.bytes(), lease.release());
            return gzip ? reply.gzipped() : reply;
        });
        server = WebServer.start(WebSettings.on(new ListenAddress("127.0.0.1", 0)), Map.of("/metrics", route));
    }

    /** The sizes take turns, so that a machine whose speed drifts favours none of them. */
    static void measure() throws IOException {
        try (ScrapeCost small = new ScrapeCost(250);
                ScrapeCost medium = new ScrapeCost(2500);
                ScrapeCost large = new ScrapeCost(25_000)) {
            List<ScrapeCost> sizes = List.of(small, medium, large);
            for (int round = 0; round < ROUNDS; round++) {
                for (Scrape kind : Scrape.values()) {
                    for (ScrapeCost size : sizes) {
                        size.round(kind);
                    }
                }
            }
            for (Scrape kind : Scrape.values()) {
                for (ScrapeCost size : sizes) {
                    Cost cost = size.median(kind);
                    System.out.printf(
                            "%,6d series, %s: %,.0f us and %,d bytes%n",
                            size.series, kind.label, cost.nanos / 1e3, cost.bytes);
                }
                System.out.printf(
                        "10 times the series, %s: %.1f times the CPU%n",
                        kind.label, (double) large.median(kind).nanos / medium.median(kind).nanos);
            }
        }
    }

    @Override
    public void close() {
        server.close();
    }

    private void round(Scrape kind) throws IOException {
        Scraper scraper = new Scraper(server.port());
        int scrapes = Math.min(SERIES_PER_ROUND / series, MAX_SCRAPES_PER_ROUND);
        long bytes = -OtherThreads.allocatedBytes();
        long nanos = -OtherThreads.cpuNanos();
        for (int done = 0; done < scrapes; done++) {
            if (kind != Scrape.UNCHANGED) {
                page.change();
            }
            scraper.scrape(kind == Scrape.GZIPPED);
        }
        nanos += OtherThreads.cpuNanos();
        bytes += OtherThreads.allocatedBytes();
        rounds.computeIfAbsent(kind, unused -> new ArrayList<>()).add(new Cost(nanos / scrapes, bytes / scrapes));
    }

    /** The round with the median CPU. */
    private Cost median(Scrape kind) {
        return rounds.getOrDefault(kind, List.of()).stream()
                .sorted(Comparator.comparingLong(Cost::nanos))
                .toList()
                .get(ROUNDS / 2);
    }

    private enum Scrape {
        UNCHANGED("unchanged"),
        CHANGED("changed"),
        GZIPPED("changed and gzipped");

        final String label;

        Scrape(String label) {
            this.label = label;
        }
    }

    /** Of one scrape. */
    private record Cost(long nanos, long bytes) {}
}

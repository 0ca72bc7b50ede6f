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
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The server's CPU and allocation for a scrape over HTTP, as the page grows. */
final class ScrapeCost {
    private static final int SERIES_PER_ROUND = 1_500_000;
    private static final int ROUNDS = 9;

    private ScrapeCost() {}

    static void measure() throws IOException {
        for (int series : new int[] {250, 2500, 25_000}) {
            AtomicLong version = new AtomicLong();
            MetricsPage page = Page.of(Load.ofSeries(series), version::get);
            Route route = Route.anyMethod(request -> {
                MetricsPage.Lease lease = page.lease(false).orElseThrow();
                return Reply.shared(MetricsPage.CONTENT_TYPE, lease.bytes(), lease.release());
            });
            try (WebServer server =
                    WebServer.start(WebSettings.on(new ListenAddress("127.0.0.1", 0)), Map.of("/metrics", route))) {
                Scraper scraper = new Scraper(server.port());
                int scrapes = SERIES_PER_ROUND / series;
                System.out.printf(
                        "%,6d series: unchanged %s; changed %s%n",
                        series, median(scraper, scrapes, () -> {}), median(scraper, scrapes, version::incrementAndGet));
            }
        }
    }

    /** The round with the median CPU. */
    private static String median(Scraper scraper, int scrapes, Runnable between) throws IOException {
        List<Cost> costs = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            long bytes = -OtherThreads.allocatedBytes();
            long nanos = -OtherThreads.cpuNanos();
            for (int done = 0; done < scrapes; done++) {
                between.run();
                scraper.scrape(false);
            }
            costs.add(new Cost(nanos + OtherThreads.cpuNanos(), bytes + OtherThreads.allocatedBytes()));
        }
        costs.sort(Comparator.comparingLong(Cost::nanos));
        Cost median = costs.get(ROUNDS / 2);
        return String.format("%,.0f us and %,d bytes", median.nanos / 1e3 / scrapes, median.bytes / scrapes);
    }

    private record Cost(long nanos, long bytes) {}
}

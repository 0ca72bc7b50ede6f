package dev.gpuvitals.exporter.api;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.gpuvitals.exporter.gpus.internal.GpusJson;
import dev.gpuvitals.exporter.http.Reply;
import dev.gpuvitals.exporter.http.Request;
import dev.gpuvitals.exporter.http.Route;
import dev.gpuvitals.exporter.page.MetricsPage;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.internal.OnDemand;
import dev.gpuvitals.exporter.state.AgentState;
import dev.gpuvitals.exporter.telemetry.HealthView;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.window.Windows;
import dev.gpuvitals.health.ledger.internal.GpuLedger;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What each path answers. */
public final class Routes {
    private Routes() {}

    public static Map<String, Route> of(
            MetricsPage page, Supplier<AgentState> state, Windows windows, IncidentRoutes incidents) {
        return of(page, new ScrapeGate(Integer.MAX_VALUE), () -> true, state, windows, incidents);
    }

    /** While {@code hasGpus} is false, {@code /health} fails. */
    public static Map<String, Route> of(
            MetricsPage page,
            ScrapeGate gate,
            BooleanSupplier hasGpus,
            Supplier<AgentState> state,
            Windows windows,
            IncidentRoutes incidents) {
        return of(page, gate, hasGpus, Optional::empty, state, windows, incidents, Optional.empty());
    }

    /** {@code /health} also fails while {@code stall} names a part of the agent that is stuck. */
    public static Map<String, Route> of(
            MetricsPage page,
            ScrapeGate gate,
            BooleanSupplier hasGpus,
            Supplier<Optional<String>> stall,
            Supplier<AgentState> state,
            Windows windows,
            IncidentRoutes incidents,
            Optional<String> runbookUrl) {
        return Map.of(
                "/", Route.blocking(request -> StatusPage.index()),
                "/static/*", Route.blocking(request -> StatusPage.asset(request.remainder())),
                "/metrics", Route.anyMethod(request -> gate.admit(() -> metrics(page, request))),
                "/health", Route.anyMethod(request -> health(hasGpus.getAsBoolean(), stall.get())),
                "/ready", Route.anyMethod(request -> ready(state.get().readings())),
                "/api/v1/status",
                        Route.blocking(request -> JsonReply.of(200, json -> {
                            new StatusJson(json, state.get(), request.trusted()).write();
                            json.writeStringField("runbookUrl", runbookUrl.orElse(null));
                        })),
                "/api/v1/peaks",
                        Route.blocking(request -> JsonReply.of(
                                200, json -> peaks(json, windows, state.get().readings()))),
                "/api/v1/incidents", Route.blocking(incidents::list),
                "/api/v1/incidents/*", Route.blocking(incidents::one));
    }

    /** These routes, and the one with each GPU's history. Its parameter's type is internal, so this method may change. */
    public static Map<String, Route> withGpus(Supplier<GpuLedger> ledger, Map<String, Route> routes) {
        Map<String, Route> all = new HashMap<>(routes);
        all.put(
                "/api/v1/gpus",
                Route.blocking(request -> JsonReply.of(200, json -> {
                    GpuLedger latest = ledger.get();
                    GpusJson.writeMembers(json, latest, latest.gpus(), Instant.now(), request.trusted());
                })));
        return all;
    }

    /** The same routes, of which those that show readings first wait a while for what {@code refresh} starts. */
    public static Map<String, Route> afterRefresh(Supplier<CompletableFuture<?>> refresh, Map<String, Route> routes) {
        Map<String, Route> all = new HashMap<>(routes);
        for (String path : List.of("/metrics", "/api/v1/status")) {
            all.computeIfPresent(path, (same, route) -> Route.after(refresh, OnDemand.PATIENCE, route));
        }
        return all;
    }

    private static Reply metrics(MetricsPage page, Request request) {
        boolean gzip = request.acceptsGzip();
        return page.lease(gzip)
                .map(lease -> Reply.shared(MetricsPage.CONTENT_TYPE, lease.bytes(), lease.release()))
                .map(reply -> gzip ? reply.gzipped() : reply)
                .orElseGet(() -> Reply.text(503, "slow readers hold every page buffer; try again"));
    }

    private static Reply health(boolean hasGpus, Optional<String> stall) {
        if (stall.isPresent()) {
            return Reply.text(503, "KO - " + stall.get());
        }
        return hasGpus
                ? Reply.text(200, "OK")
                : Reply.text(503, "KO - no GPU has been listed, and --health-require-gpus is set");
    }

    private static Reply ready(Readings readings) {
        return readings.isSourceUp()
                ? Reply.text(200, "OK")
                : Reply.text(503, "no samples: " + HealthView.of(readings).detail());
    }

    private static void peaks(JsonGenerator json, Windows windows, Readings readings) throws IOException {
        json.writeNumberField("windowSeconds", windows.window().toMillis() / 1e3);
        json.writeArrayFieldStart("gpus");
        for (Entity.Gpu gpu : readings.view().known()) {
            json.writeStartObject();
            json.writeNumberField("index", gpu.id());
            json.writeStringField("uuid", gpu.uuid());
            for (Map.Entry<String, double[]> track :
                    windows.peaks(gpu, readings.nanos()).entrySet()) {
                json.writeArrayFieldStart(track.getKey());
                for (double peak : track.getValue()) {
                    json.writeNumber(Double.isFinite(peak) ? Double.toString(peak) : "null");
                }
                json.writeEndArray();
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }
}

package dev.gpuvitals.e2e;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.logs.v1.LogRecord;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;

/** A collector on loopback that decodes OTLP over HTTP with the official protobuf classes. */
final class OtlpReceiver implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<LogRecord> logs = new CopyOnWriteArrayList<>();
    private final AtomicInteger refused = new AtomicInteger();
    private volatile ExportMetricsServiceRequest latest = ExportMetricsServiceRequest.getDefaultInstance();
    private volatile String authorization;
    private volatile boolean refusing;

    OtlpReceiver() throws IOException {
        server.createContext(
                "/v1/metrics",
                exchange -> take(exchange, body -> latest = ExportMetricsServiceRequest.parseFrom(body)));
        server.createContext(
                "/v1/logs",
                exchange -> take(
                        exchange,
                        body -> ExportLogsServiceRequest.parseFrom(body)
                                .getResourceLogsList()
                                .forEach(resource -> resource.getScopeLogsList()
                                        .forEach(scope -> logs.addAll(scope.getLogRecordsList())))));
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** The metrics of the latest export, by name. */
    Map<String, Metric> metrics() {
        return latest.getResourceMetricsList().stream()
                .flatMap(resource -> resource.getScopeMetricsList().stream())
                .flatMap(scope -> scope.getMetricsList().stream())
                .collect(Collectors.toMap(Metric::getName, metric -> metric));
    }

    Map<String, String> resource() {
        return texts(latest.getResourceMetrics(0).getResource().getAttributesList());
    }

    List<LogRecord> logs() {
        return logs;
    }

    String authorization() {
        return authorization;
    }

    void refuse(boolean refuse) {
        refusing = refuse;
    }

    int refused() {
        return refused.get();
    }

    /** Each point's value by its attributes. */
    static Map<Map<String, String>, Double> values(Metric metric) {
        List<NumberDataPoint> points = metric.hasSum()
                ? metric.getSum().getDataPointsList()
                : metric.getGauge().getDataPointsList();
        return points.stream()
                .collect(Collectors.toMap(
                        point -> texts(point.getAttributesList()),
                        point -> point.hasAsInt() ? (double) point.getAsInt() : point.getAsDouble()));
    }

    /** An array's elements are joined by commas. */
    static Map<String, String> texts(List<KeyValue> attributes) {
        return attributes.stream()
                .collect(Collectors.toMap(
                        KeyValue::getKey,
                        pair -> pair.getValue().hasArrayValue()
                                ? pair.getValue().getArrayValue().getValuesList().stream()
                                        .map(value -> value.getStringValue())
                                        .collect(Collectors.joining(","))
                                : pair.getValue().getStringValue()));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void take(HttpExchange exchange, Decoder decoder) throws IOException {
        try (exchange) {
            authorization = exchange.getRequestHeaders().getFirst("Authorization");
            boolean gzip = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
            byte[] body =
                    (gzip ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody()).readAllBytes();
            if (refusing) {
                refused.incrementAndGet();
                exchange.sendResponseHeaders(500, -1);
            } else {
                decoder.decode(body);
                exchange.sendResponseHeaders(200, -1);
            }
        }
    }

    private interface Decoder {
        void decode(byte[] body) throws IOException;
    }
}

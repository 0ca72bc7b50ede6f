package dev.gpuvitals.exporter.http;

import io.undertow.server.HttpServerExchange;
import io.undertow.util.Methods;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the route for a path and runs it. Any thread may call it. */
final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);
    private static final Route NOT_FOUND = Route.anyMethod(request -> Reply.text(404, "404 page not found\n"));
    private static final Route READ_ONLY =
            request -> Reply.text(405, "Only GET and HEAD are allowed\n").withHeader("Allow", "GET, HEAD");
    private static final int WORTH_COMPRESSING = 1024;

    private final Map<String, Route> routes;
    private final List<String> prefixKeysLongestFirst;

    Router(Map<String, Route> routes) {
        this.routes = Map.copyOf(routes);
        this.prefixKeysLongestFirst = routes.keySet().stream()
                .filter(key -> key.endsWith("/*"))
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** A route and the request to give it. */
    record Call(Route route, ExchangeRequest request) {
        Reply run() {
            try {
                Reply reply = route.get(request);
                return route.mayBlock() && request.acceptsGzip() ? compress(reply) : reply;
            } catch (IOException | RuntimeException e) {
                LOG.error("Could not answer {}", request.exchange().getRequestPath(), e);
                return Reply.text(500, "Internal error; see the agent's log\n");
            }
        }
    }

    Call route(HttpServerExchange exchange, boolean vouchedFor) {
        String path = exchange.getRequestPath();
        Route route = path.endsWith("/*") ? null : routes.get(path);
        String remainder = "";
        for (int i = 0; route == null && i < prefixKeysLongestFirst.size(); i++) {
            String key = prefixKeysLongestFirst.get(i);
            if (path.regionMatches(0, key, 0, key.length() - 1)) {
                route = routes.get(key);
                remainder = path.substring(key.length() - 1);
            }
        }
        boolean reads = exchange.getRequestMethod().equals(Methods.GET)
                || exchange.getRequestMethod().equals(Methods.HEAD);
        return new Call(
                route == null ? NOT_FOUND : reads || route.takesAnyMethod() ? route : READ_ONLY,
                new ExchangeRequest(exchange, remainder, vouchedFor));
    }

    private static Reply compress(Reply reply) throws IOException {
        if (reply.content().isPresent()) {
            return reply.gzipped(); // StreamedBody compresses it on the way.
        }
        if (reply.isEncoded() || reply.body().remaining() < WORTH_COMPRESSING) {
            return reply;
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (var gzip = Channels.newChannel(new GZIPOutputStream(packed))) {
            gzip.write(reply.body().duplicate());
        }
        ByteBuffer body = ByteBuffer.wrap(packed.toByteArray());
        return new Reply(reply.status(), reply.contentType(), reply.headers(), body, reply.onDone()).gzipped();
    }
}

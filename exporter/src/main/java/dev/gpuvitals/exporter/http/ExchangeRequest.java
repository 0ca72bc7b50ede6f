package dev.gpuvitals.exporter.http;

import io.undertow.server.HttpServerExchange;
import io.undertow.util.HeaderMap;
import io.undertow.util.HeaderValues;
import io.undertow.util.Headers;
import java.net.InetSocketAddress;
import java.util.Deque;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A request as Undertow holds it.
 *
 * @param vouchedFor the client has authenticated, or every client is trusted
 */
record ExchangeRequest(HttpServerExchange exchange, String remainder, boolean vouchedFor) implements Request {
    private static final Pattern LOCAL_HOST =
            Pattern.compile("(?i)(localhost\\.?|127(\\.\\d{1,3}){3}|\\[::1\\]|0\\.0\\.0\\.0)(:\\d+)?");
    private static final Pattern ZERO_WEIGHT = Pattern.compile("(?i);\\s*q=0(\\.0*)?\\s*$");

    @Override
    public Optional<String> query(String name) {
        Deque<String> values = exchange.getQueryParameters().get(name);
        return values == null ? Optional.empty() : Optional.ofNullable(values.peekFirst());
    }

    @Override
    public boolean acceptsGzip() {
        HeaderValues offers = exchange.getRequestHeaders().get(Headers.ACCEPT_ENCODING);
        if (offers == null) {
            return false;
        }
        if (offers.getFirst().equals("gzip")) {
            return true;
        }
        for (String offer : String.join(",", offers).split(",", -1)) {
            if (offer.split(";", 2)[0].strip().equalsIgnoreCase("gzip")) {
                return !ZERO_WEIGHT.matcher(offer).find();
            }
        }
        return false;
    }

    /**
     * A loopback peer alone proves little. A web page whose DNS name was rebound to 127.0.0.1 sends its own name as the
     * host, a reverse proxy says whom it forwards, and a mesh sidecar dials the pod's address from a loopback one.
     */
    @Override
    public boolean trusted() {
        if (vouchedFor) {
            return true;
        }
        HeaderMap headers = exchange.getRequestHeaders();
        String host = headers.getFirst(Headers.HOST);
        return isLoopback(exchange.getSourceAddress())
                && isLoopback(exchange.getDestinationAddress())
                && (host == null || LOCAL_HOST.matcher(host).matches())
                && !headers.contains(Headers.FORWARDED)
                && !headers.contains(Headers.X_FORWARDED_FOR)
                && !headers.contains("X-Real-IP");
    }

    private static boolean isLoopback(InetSocketAddress address) {
        return address != null && address.getAddress().isLoopbackAddress();
    }
}

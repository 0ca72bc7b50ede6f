package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.kube.internal.Credentials;
import dev.gpuvitals.health.rpc.internal.HttpReply;
import dev.gpuvitals.health.rpc.internal.TcpTransport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * HTTP/1.1 requests on the caller's thread, which an interrupt ends. One idle connection is kept for each server. The
 * JDK's client would cost hundreds of classes and a thread that wakes every 3 s. Any thread may call.
 */
final class HttpCaller implements AutoCloseable {
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MAX_REDIRECTS = 5;

    /** The API server's own limit. A connection that outlasts it may have been dropped on the way, without a word. */
    private static final Duration MAX_IDLE = Duration.ofSeconds(90);

    private final SSLContext tls;
    private final Optional<URI> proxy;
    private final LongSupplier ticker;

    // Guarded by this.
    private final Map<Origin, Kept> idle = new HashMap<>();
    private boolean closed;

    /** Without a proxy, Java's {@code https.proxyHost} and its kin count. */
    HttpCaller(SSLContext tls, Optional<URI> proxy) {
        this(tls, proxy, System::nanoTime);
    }

    /** The ticker tells how long a connection has lain idle. */
    HttpCaller(SSLContext tls, Optional<URI> proxy, LongSupplier ticker) {
        this.tls = tls;
        this.proxy = proxy;
        this.ticker = ticker;
    }

    /**
     * Waits at most {@code toBegin} for the answer's head. Its body must end within {@code toEnd} of this call.
     *
     * @throws IllegalArgumentException if a header cannot be sent
     */
    ResponseBody send(Call first, Duration toBegin, Duration toEnd) throws IOException {
        long now = System.nanoTime();
        Call call = first;
        for (int redirects = 0; ; redirects++) {
            ResponseBody answer = exchange(call, now + toBegin.toNanos(), now + toEnd.toNanos());
            Optional<Call> next = REDIRECTS.contains(answer.status()) && redirects < MAX_REDIRECTS
                    ? call.redirected(answer.header("location"))
                    : Optional.empty();
            if (next.isEmpty()) {
                return answer;
            }
            answer.close();
            call = next.get();
        }
    }

    /** Calls that have begun go on to their end. */
    @Override
    public synchronized void close() {
        closed = true;
        idle.values().forEach(kept -> kept.connection().close());
        idle.clear();
    }

    private ResponseBody exchange(Call call, long begin, long end) throws IOException {
        Origin origin = Origin.of(call.target());
        Optional<URI> via = proxy.or(() -> javasProxy(call.target()));
        byte[] request = encode(call, via.filter(unused -> !origin.secure()));
        TcpTransport kept = take(origin);
        if (kept != null) {
            try {
                return exchange(origin, kept, request, begin, end);
            } catch (IOException failure) {
                // The server may have closed it just now. Only the caller knows whether a write may be repeated.
                if (!call.method().equals("GET") || failure instanceof SocketTimeoutException) {
                    throw failure;
                }
            }
        }
        return exchange(origin, connect(origin, via, begin), request, begin, end);
    }

    private ResponseBody exchange(Origin origin, TcpTransport connection, byte[] request, long begin, long end)
            throws IOException {
        try {
            connection.setDeadline(begin);
            connection.write(request);
            HttpReply reply = HttpReply.from(connection);
            connection.setDeadline(end);
            return new ResponseBody(reply, reusable -> release(origin, connection, reusable));
        } catch (IOException | RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    private TcpTransport connect(Origin origin, Optional<URI> via, long deadline) throws IOException {
        Origin first = via.map(Origin::of).orElse(origin);
        TcpTransport connection = TcpTransport.direct(first.host(), first.port(), deadline);
        try {
            if (origin.secure()) {
                if (via.isPresent()) {
                    tunnel(connection, origin, via.get());
                }
                connection.secure(tls, origin.host(), origin.port(), "http/1.1");
            }
            return connection;
        } catch (IOException | RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    private static void tunnel(TcpTransport connection, Origin origin, URI via) throws IOException {
        String to = origin.host() + ":" + origin.port();
        connection.write(
                ("CONNECT " + to + " HTTP/1.1\r\n" + header("Host", to) + proxyLogin(via) + "\r\n").getBytes(UTF_8));
        int status = HttpReply.from(connection).status();
        if (status / 100 != 2) {
            throw new IOException("the proxy answered " + status);
        }
    }

    private synchronized @Nullable TcpTransport take(Origin origin) {
        Kept kept = idle.remove(origin);
        if (kept == null) {
            return null;
        } else if (ticker.getAsLong() - kept.since() > MAX_IDLE.toNanos()
                || !kept.connection().isQuiet()) {
            kept.connection().close();
            return null;
        }
        return kept.connection();
    }

    private synchronized void release(Origin origin, TcpTransport connection, boolean reusable) {
        connection.clearDeadline();
        Kept released = new Kept(connection, ticker.getAsLong());
        Kept spare = reusable && !closed ? idle.put(origin, released) : released;
        if (spare != null) {
            spare.connection().close();
        }
    }

    /** A proxy that passes on plain HTTP is sent the whole URL. */
    private static byte[] encode(Call call, Optional<URI> plainProxy) {
        URI target = URI.create(call.target().toASCIIString());
        String host = target.getHost() + (target.getPort() < 0 ? "" : ":" + target.getPort());
        StringBuilder request = new StringBuilder(call.method())
                .append(plainProxy.isPresent() ? " http://" + host : " ")
                .append(target.getRawPath().isEmpty() ? "/" : target.getRawPath())
                .append(target.getRawQuery() == null ? "" : "?" + target.getRawQuery())
                .append(" HTTP/1.1\r\n")
                .append(header("Host", host))
                .append(plainProxy.map(HttpCaller::proxyLogin).orElse(""));
        call.headers().forEach((name, value) -> request.append(header(name, value)));
        if (!call.body().isEmpty()) {
            request.append(header("Content-Length", Integer.toString(call.body().getBytes(UTF_8).length)));
        }
        return request.append("\r\n").append(call.body()).toString().getBytes(UTF_8);
    }

    private static String proxyLogin(URI via) {
        return via.getUserInfo() == null
                ? ""
                : header("Proxy-Authorization", Credentials.basicHeader(via.getUserInfo()));
    }

    private static String header(String name, String value) {
        if (value.chars().anyMatch(c -> c < ' ' || c > '~')) {
            throw new IllegalArgumentException(name + " cannot be sent");
        }
        return name + ": " + value + "\r\n";
    }

    private static Optional<URI> javasProxy(URI target) {
        ProxySelector proxies = ProxySelector.getDefault();
        Proxy chosen = proxies == null ? Proxy.NO_PROXY : proxies.select(target).get(0);
        if (chosen.type() == Proxy.Type.HTTP && chosen.address() instanceof InetSocketAddress address) {
            String host = address.getHostString();
            boolean bare6 = host.contains(":") && !host.startsWith("[");
            return Optional.of(URI.create("http://" + (bare6 ? "[" + host + "]" : host) + ":" + address.getPort()));
        }
        return Optional.empty();
    }

    /** A request. Only a GET has an empty body. */
    record Call(String method, URI target, Map<String, String> headers, String body) {
        /** The credentials go to no other host, and nothing goes from TLS to plain HTTP. */
        private Optional<Call> redirected(String location) {
            try {
                URI next = target.resolve(location);
                Origin from = Origin.of(target);
                Origin to = Origin.of(next);
                Map<String, String> kept = new HashMap<>(headers);
                if (!to.host().equals(from.host())) {
                    kept.remove("Authorization");
                }
                return location.isEmpty() || (from.secure() && !to.secure())
                        ? Optional.empty()
                        : Optional.of(new Call(method, next, kept, body));
            } catch (IllegalArgumentException notAnAddress) {
                return Optional.empty();
            }
        }
    }

    private record Kept(TcpTransport connection, long since) {}

    /** An IPv6 host is in brackets. */
    private record Origin(boolean secure, String host, int port) {
        static Origin of(URI url) {
            boolean secure = "https".equalsIgnoreCase(url.getScheme());
            if (url.getHost() == null || !(secure || "http".equalsIgnoreCase(url.getScheme()))) {
                throw new IllegalArgumentException("not an HTTP address");
            }
            int usual = secure ? 443 : 80;
            return new Origin(
                    secure, url.getHost().toLowerCase(Locale.ROOT), url.getPort() < 0 ? usual : url.getPort());
        }
    }
}

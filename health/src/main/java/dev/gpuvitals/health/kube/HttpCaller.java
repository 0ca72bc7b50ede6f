package dev.gpuvitals.health.kube;

import dev.gpuvitals.health.kube.internal.Credentials;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** HTTP requests with one set of TLS settings. Any thread may call. */
final class HttpCaller implements AutoCloseable {
    private final HttpClient client;
    private final Optional<String> proxyLogin;

    HttpCaller(SSLContext tls, Optional<URI> proxy) {
        HttpClient.Builder builder = HttpClient.newBuilder()
                // The JDK never pings, so it would keep using an HTTP/2 connection whose peer has vanished.
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NORMAL)
                // Nothing here blocks, so the client's one thread needs no pool.
                .executor(Runnable::run)
                .sslContext(tls);
        proxy.ifPresent(via -> builder.proxy(ProxySelector.of(new InetSocketAddress(via.getHost(), via.getPort()))));
        proxyLogin = proxy.map(URI::getUserInfo).map(Credentials::basicHeader);
        client = builder.build();
    }

    /** Waits at most {@code toBegin} for the answer's headers. Its body must end within {@code toEnd} of this call. */
    ResponseBody send(Call call, Duration toBegin, Duration toEnd) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(call.target()).timeout(toBegin);
        if (!call.body().isEmpty()) {
            request.method(call.method(), HttpRequest.BodyPublishers.ofString(call.body()));
        }
        call.headers().forEach(request::header);
        proxyLogin.ifPresent(login -> request.header("Proxy-Authorization", login));
        long deadline = System.nanoTime() + toEnd.toNanos();
        try {
            var response = client.send(request.build(), HttpResponse.BodyHandlers.ofPublisher());
            ResponseBody body = new ResponseBody(response.statusCode(), response.headers(), deadline);
            response.body().subscribe(body);
            return body;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped");
        }
    }

    /** Java 17's client cannot be closed. Its thread ends once it is unreachable and its calls have ended. */
    @Override
    public void close() {}

    /** A request. Only a GET has an empty body. */
    record Call(String method, URI target, Map<String, String> headers, String body) {}
}

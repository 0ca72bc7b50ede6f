package dev.gpuvitals.fleet.kubernetes.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpuvitals.health.kube.internal.Credentials;
import dev.gpuvitals.health.kube.internal.Login;
import dev.gpuvitals.health.kube.internal.Unreachable;
import dev.gpuvitals.health.thread.internal.Runner;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * The controller's fabric8 client. Each request is tried once and under a deadline, because only the caller knows
 * whether a write may be repeated. Any thread may call it.
 */
final class ClusterClient implements AutoCloseable {
    /** The user agent, and so the name under which managedFields list what the controller wrote. */
    static final String MANAGER = "gpu-vitals-controller";

    private static final String JSON = "application/json";
    private static final Duration RELOAD_INTERVAL = Duration.ofSeconds(10);
    private static final int LONGEST_MESSAGE = 500;

    private final KubernetesSerialization serialization = new KubernetesSerialization();
    private final Login login;
    private final Duration timeout;
    private final ExecutorService threads;
    private volatile KubernetesClient client;
    private volatile BooleanSupplier expired = () -> false;
    private long nextReload = System.nanoTime();

    ClusterClient(Login login, Duration timeout, Runner runner) throws IOException {
        this.login = login;
        this.timeout = timeout;
        threads = Executors.newCachedThreadPool(runner.threads("kubernetes"));
        client = connect();
    }

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** It is replaced, and its informers stop, when the credentials are read again. */
    KubernetesClient fabric8() {
        return client;
    }

    ExecutorService threads() {
        return threads;
    }

    String address() {
        return client.getConfiguration().getMasterUrl().replaceAll("/+$", "");
    }

    Optional<String> accountNamespace() {
        return Optional.ofNullable(client.getConfiguration().getNamespace()).filter(name -> !name.isBlank());
    }

    <T> T get(String path, Class<T> type) throws IOException {
        return read(send(request(path)), type);
    }

    <T> Optional<T> find(String path, Class<T> type) throws IOException {
        try {
            return Optional.of(get(path, type));
        } catch (ApiRefusal e) {
            if (e.code() != ApiRefusal.NOT_FOUND) {
                throw e;
            }
            return Optional.empty();
        }
    }

    void post(String path, ObjectNode object) throws IOException {
        send(request(path).post(JSON, object.toString()));
    }

    <T> T write(String method, String path, T object, Class<T> type) throws IOException {
        return read(send(request(path).method(method, JSON, serialization.asJson(object))), type);
    }

    <T> T mergePatch(String path, ObjectNode patch, Class<T> type) throws IOException {
        return read(
                send(request(path + "?fieldManager=" + MANAGER)
                        .patch("application/merge-patch+json", patch.toString())),
                type);
    }

    /** One line for a failure of fabric8's own requests. */
    IOException explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof KubernetesClientException refused && refused.getStatus() != null) {
                return refusal(refused.getCode(), refused.getStatus());
            }
        }
        Unreachable cause = Unreachable.of(failure, timeout);
        if (cause.tlsFailed() || expired.getAsBoolean()) {
            reload();
        }
        return new IOException("cannot reach the API server at " + address() + ": " + shortened(cause.why()));
    }

    @Override
    public synchronized void close() {
        client.close();
        threads.shutdownNow();
    }

    private HttpRequest.Builder request(String path) {
        return client.getHttpClient()
                .newHttpRequestBuilder()
                .uri(address() + path)
                .setHeader("Accept", JSON)
                .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }

    private String send(HttpRequest.Builder request) throws IOException {
        HttpResponse<String> response;
        try {
            // The request's own time-out ends with the headers.
            response = client.getHttpClient()
                    .sendAsync(request.build(), String.class)
                    .get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped");
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            throw explain(e);
        }
        if (response.isSuccessful()) {
            return response.body();
        }
        Status status;
        try {
            status = read(response.body(), Status.class);
        } catch (IOException notJson) {
            status = new Status();
        }
        throw refusal(response.code(), status);
    }

    private <T> T read(String body, Class<T> type) throws IOException {
        try {
            if (body.startsWith("{")) {
                return serialization.unmarshal(body, type);
            }
        } catch (RuntimeException garbled) {
            // Its message would quote the answer.
        }
        throw new IOException("the API server's answer is cut short or is not JSON");
    }

    private ApiRefusal refusal(int code, Status status) {
        if (code == ApiRefusal.UNAUTHORIZED) {
            reload();
        }
        StringBuilder said = new StringBuilder(Objects.requireNonNullElse(status.getMessage(), ""));
        // Only the cause names the disruption budget.
        if (code == ApiRefusal.TOO_MANY_REQUESTS && status.getDetails() != null) {
            status.getDetails().getCauses().forEach(cause -> said.append(' ').append(cause.getMessage()));
        }
        return new ApiRefusal(code, shortened(said.toString()));
    }

    private static String shortened(String text) {
        return text.length() > LONGEST_MESSAGE ? text.substring(0, LONGEST_MESSAGE) + "..." : text;
    }

    /** Picks up a rotated client certificate or authority. */
    private synchronized void reload() {
        if (System.nanoTime() - nextReload < 0 || threads.isShutdown()) {
            return;
        }
        nextReload = System.nanoTime() + RELOAD_INTERVAL.toNanos();
        try {
            KubernetesClient old = client;
            client = connect();
            old.close();
        } catch (IOException halfWritten) {
            // The caller reports its own failure, and a later one leads here again.
        }
    }

    private KubernetesClient connect() throws IOException {
        try {
            Credentials credentials = login.load();
            Config config = configOf(credentials);
            config.setUserAgent(MANAGER);
            config.setRequestRetryBackoffLimit(0);
            config.setRequestTimeout((int) timeout.toMillis());
            config.setWatchReconnectInterval(100);
            // The JDK never pings, so it would keep using an HTTP/2 connection whose peer has vanished.
            config.setHttp2Disable(true);
            // Plain HTTP means a local proxy, which may not pass on a WebSocket.
            config.setOnlyHttpWatches(config.getMasterUrl().startsWith("http:"));
            expired = credentials::expired;
            return new KubernetesClientBuilder()
                    .withConfig(config)
                    .withHttpClientFactory(new JdkHttpClientFactory() {
                        @Override
                        protected void additionalConfig(HttpClient.Builder builder) {
                            builder.sslContext(credentials.tls());
                        }
                    })
                    .withKubernetesSerialization(serialization)
                    .withTaskExecutor(threads)
                    .build();
        } catch (IOException e) {
            throw new IOException(login.name() + ": " + e.getMessage(), e);
        } catch (RuntimeException e) {
            throw new IOException(login.name() + ": its certificate, key or proxy cannot be used", e);
        }
    }

    private static Config configOf(Credentials credentials) {
        Config config = Config.empty();
        config.setMasterUrl(credentials.server());
        credentials.namespace().ifPresent(config::setNamespace);
        credentials.proxy().map(Object::toString).ifPresent(proxy -> {
            config.setHttpProxy(proxy);
            config.setHttpsProxy(proxy);
        });
        if (credentials.basic().isPresent()) {
            config.setCustomHeaders(Map.of("Authorization", credentials.basic().get()));
        } else {
            config.setOauthTokenProvider(() -> {
                try {
                    return credentials.token().get();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
        return config;
    }
}

package dev.gpuvitals.health.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.gpuvitals.health.kube.internal.Credentials;
import dev.gpuvitals.health.kube.internal.Unreachable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Blocking calls to the API server, each tried once and under a deadline. Any thread may call. */
final class ApiServer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(1);
    private static final Duration RELOAD_INTERVAL = Duration.ofSeconds(10);
    private static final String JSON = "application/json";

    private final Account account;
    private volatile Session session;
    private volatile boolean closed;
    private long nextReload = System.nanoTime();

    ApiServer(Account account) throws IOException {
        this.account = account;
        session = Session.open(account);
    }

    /** Makes a name safe in a path or a query. */
    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    String address() {
        return session.credentials().server();
    }

    JsonNode get(String path) throws IOException {
        return call(request(path, JSON));
    }

    /** Lists objects without their specs, which are large and may hold secrets. */
    JsonNode listMetadata(String path) throws IOException {
        return call(request(path, JSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"));
    }

    /** Passes on each whole item of one page of a list, and returns the token for the next page, or none. */
    String page(String path, Consumer<JsonNode> items) throws IOException {
        try (ResponseBody body = send(request(path, JSON), TIMEOUT);
                JsonParser parser = Json.wholeParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw garbled(null);
            }
            String next = "";
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("items")) {
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        items.accept(Json.next(parser));
                        body.nextDocument();
                    }
                } else if (name.equals("metadata")) {
                    next = Json.next(parser).path("continue").asText("");
                } else {
                    parser.skipChildren();
                }
            }
            // Reading to the end lets the connection be used again.
            parser.nextToken();
            return next;
        } catch (JacksonException e) {
            throw garbled(e);
        }
    }

    void create(String path, JsonNode object) throws IOException {
        call(write("POST", path, JSON, object));
    }

    /** A strategic merge patch, which merges conditions by type. A JSON merge patch would wipe Ready. */
    JsonNode patch(String path, JsonNode patch) throws IOException {
        return call(write("PATCH", path, "application/strategic-merge-patch+json", patch));
    }

    /** Passes on each event of a watch until the server ends it. The path must already have a query. */
    void watch(String path, Duration length, Consumer<JsonNode> events) throws IOException {
        HttpCaller.Call request = request(path + "&watch=true&timeoutSeconds=" + length.toSeconds(), JSON);
        try (ResponseBody body = send(request, length.plus(TIMEOUT));
                JsonParser parser = Json.parser(body)) {
            for (JsonNode event = Json.next(parser); !event.isMissingNode(); event = Json.next(parser)) {
                if (event.path("type").asText().equals("ERROR")) {
                    String message = Json.message(event.at("/object/message").asText());
                    throw new RefusedException(event.at("/object/code").asInt(), message, Duration.ZERO);
                }
                events.accept(event);
                body.nextDocument();
            }
        } catch (JacksonException e) {
            throw garbled(e);
        }
    }

    @Override
    public void close() {
        closed = true;
        session.http().close();
    }

    private HttpCaller.Call request(String path, String accept) {
        return new HttpCaller.Call("GET", URI.create(path), Map.of("Accept", accept), "");
    }

    private HttpCaller.Call write(String method, String path, String type, JsonNode body) {
        return new HttpCaller.Call(
                method, URI.create(path), Map.of("Accept", JSON, "Content-Type", type), Json.write(body));
    }

    private JsonNode call(HttpCaller.Call request) throws IOException {
        try (ResponseBody body = send(request, TIMEOUT);
                JsonParser parser = Json.parser(body)) {
            JsonNode answer = Json.next(parser);
            if (!answer.isObject()) {
                throw garbled(null);
            }
            // Reading to the end lets the connection be used again.
            Json.next(parser);
            return answer;
        } catch (JacksonException e) {
            throw garbled(e);
        }
    }

    /** Puts the server's address before the request's path, and adds the credentials. */
    private ResponseBody send(HttpCaller.Call request, Duration limit) throws IOException {
        if (closed) {
            throw new InterruptedIOException("stopped");
        } else if (session.credentials().expired()) {
            reloadAccount();
        }
        Session current = session;
        ResponseBody body;
        try {
            Map<String, String> headers = new HashMap<>(request.headers());
            headers.put("User-Agent", ConditionWriters.MANAGER);
            current.credentials().authorization().ifPresent(login -> headers.put("Authorization", login));
            URI target = URI.create(current.credentials().server() + request.target());
            body = current.http()
                    .send(new HttpCaller.Call(request.method(), target, headers, request.body()), TIMEOUT, limit);
        } catch (IOException | RuntimeException e) {
            throw Thread.currentThread().isInterrupted() ? new InterruptedIOException("stopped") : unreachable(e);
        }
        if (!body.isSuccessful()) {
            throw refusal(body);
        }
        return body;
    }

    private RefusedException refusal(ResponseBody body) {
        String message;
        try (body;
                JsonParser parser = Json.parser(body)) {
            message = Json.message(Json.next(parser).path("message").asText());
        } catch (IOException notJson) {
            message = "";
        }
        if (body.status() == RefusedException.UNAUTHORIZED) {
            reloadAccount();
        }
        String header = body.header("retry-after");
        long seconds = header.matches("\\d{1,9}") ? Long.parseLong(header) : 0;
        return new RefusedException(
                body.status(), message, Duration.ofSeconds(Math.min(seconds, MAX_RETRY_AFTER.toSeconds())));
    }

    private IOException unreachable(Exception failure) {
        Unreachable cause = Unreachable.of(failure, TIMEOUT);
        if (cause.tlsFailed()) {
            reloadAccount();
        }
        return new IOException("cannot reach the API server at " + address() + ": " + Json.message(cause.why()));
    }

    /** Picks up a rotated client certificate or authority. The old client is left to finish its calls. */
    private synchronized void reloadAccount() {
        if (!account.rotates() || System.nanoTime() - nextReload < 0 || closed) {
            return;
        }
        try {
            Session old = session;
            session = Session.open(account);
            old.http().close();
        } catch (IOException halfWritten) {
            // The caller reports its own failure, and a later one leads here again.
        }
        // From its end, or each caller that waited for a slow plugin would run it again.
        nextReload = System.nanoTime() + RELOAD_INTERVAL.toNanos();
    }

    private static IOException garbled(@Nullable Exception cause) {
        String why = cause instanceof StreamConstraintsException
                ? "has a text of over 2 MiB or over 100 levels"
                : "is cut short or is not JSON";
        return new IOException("the API server's answer " + why, cause);
    }

    private record Session(Credentials credentials, HttpCaller http) {
        static Session open(Account account) throws IOException {
            try {
                Credentials credentials = account.load();
                return new Session(credentials, new HttpCaller(credentials.tls(), credentials.proxy()));
            } catch (IOException e) {
                throw new IOException(account.name() + ": " + e.getMessage(), e);
            } catch (RuntimeException e) {
                throw new IOException(account.name() + ": its certificate, key or proxy cannot be used", e);
            }
        }
    }
}

package dev.gpuvitals.exporter.http;

import io.undertow.server.HttpHandler;
import io.undertow.server.HttpServerExchange;
import io.undertow.server.protocol.http.HttpServerConnection;
import io.undertow.util.HeaderMap;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.SameThreadExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.xnio.XnioExecutor;
import org.xnio.XnioIoThread;

/** Takes each request through the web config and its route, and sends the reply. Runs on the I/O thread. */
final class Exchanges implements HttpHandler {
    private static final int SMALL_REPLY = 4096;

    private final Router router;
    private final Clients clients;
    private final WebPolicy policy;
    private final boolean trustAll;
    private final Executor routeThreads;
    private final Executor passwordThread;
    private final Executor streamThread;

    Exchanges(
            Router router,
            Clients clients,
            WebPolicy policy,
            boolean trustAll,
            Executor routeThreads,
            Executor passwordThread,
            Executor streamThread) {
        this.router = router;
        this.clients = clients;
        this.policy = policy;
        this.trustAll = trustAll;
        this.routeThreads = routeThreads;
        this.passwordThread = passwordThread;
        this.streamThread = streamThread;
    }

    @Override
    public void handleRequest(HttpServerExchange exchange) {
        Client client = clients.requestFrom(((HttpServerConnection) exchange.getConnection()).getChannel());
        if (client == null) {
            exchange.setPersistent(false).setStatusCode(503);
            return;
        }
        exchange.addExchangeCompleteListener((done, next) -> {
            clients.answered(client);
            next.proceed();
        });
        WebPolicy.State state = policy.state();
        PendingRequest turn = new PendingRequest(exchange, client, state.config());
        if (state.broken()) {
            turn.send(Reply.text(500, "The web config is broken; see the agent's log\n"));
        } else if (!client.admittedUnder().equals(state.config().clientAuth())) {
            // The TLS client settings have changed since its handshake. Clients send a request again when a kept
            // connection ends.
            exchange.dispatch(SameThreadExecutor.INSTANCE, client::close);
        } else if (!state.config().rateLimit().allows(System.nanoTime())) {
            turn.send(Reply.text(429, "Too Many Requests\n"));
        } else {
            turn.authenticate();
        }
        turn.watchIfUnanswered();
    }

    /** One request. */
    private final class PendingRequest {
        private final HttpServerExchange exchange;
        private final Client client;
        private final WebConfig config;
        private boolean awaiting;

        PendingRequest(HttpServerExchange exchange, Client client, WebConfig config) {
            this.exchange = exchange;
            this.client = client;
            this.config = config;
        }

        /** A wait for work has a timer of its own. */
        void watchIfUnanswered() {
            if (!awaiting) {
                clients.handled(client, exchange.getIoThread());
            }
        }

        void authenticate() {
            BasicAuth users = config.users();
            if (users.isOpen()) {
                Optional<ClientAuth> demands = client.admittedUnder();
                route(trustAll || (demands.isPresent() && demands.get().vouchesFor(exchange)));
                return;
            }
            String credentials = exchange.getRequestHeaders().getFirst(Headers.AUTHORIZATION);
            if (credentials == null) {
                admit(false);
            } else if (users.remembers(credentials)) {
                admit(true);
            } else {
                offload(passwordThread, () -> client.isOpen() && users.verify(credentials), this::admit);
            }
        }

        private void admit(boolean authenticated) {
            if (authenticated) {
                route(true);
            } else {
                send(Reply.text(401, "Unauthorized\n").withHeader("WWW-Authenticate", "Basic realm=\"gpu-vitals\""));
            }
        }

        private void route(boolean vouchedFor) {
            Router.Call call = router.route(exchange, vouchedFor);
            if (call.route() instanceof WaitingRoute waiting) {
                await(waiting.work().get(), waiting.patience(), () -> run(call));
            } else {
                run(call);
            }
        }

        /** Goes on, on this thread, when the work is done or the patience is over. */
        @SuppressWarnings("FutureReturnValueIgnored") // The timer covers work that fails.
        private void await(CompletableFuture<?> work, Duration patience, Runnable then) {
            if (work.isDone()) {
                then.run();
                return;
            }
            awaiting = true;
            Runnable resume = () -> {
                awaiting = false;
                then.run();
                watchIfUnanswered();
            };
            exchange.dispatch(SameThreadExecutor.INSTANCE, () -> {
                XnioIoThread thread = exchange.getIoThread();
                XnioExecutor.Key timer = thread.executeAfter(resume, patience.toMillis(), TimeUnit.MILLISECONDS);
                work.thenRun(() -> {
                    if (timer.remove()) {
                        thread.execute(resume);
                    }
                });
            });
        }

        private void run(Router.Call call) {
            if (call.route().mayBlock()) {
                offload(routeThreads, () -> client.isOpen() ? call.run() : busy(), this::send);
            } else {
                send(call.run());
            }
        }

        /** Does the work on another thread, and goes on with its result on this one. */
        private <T> void offload(Executor threads, Supplier<T> work, Consumer<T> then) {
            exchange.dispatch(SameThreadExecutor.INSTANCE, () -> {
                try {
                    threads.execute(() -> {
                        T result = work.get();
                        exchange.getIoThread().execute(() -> then.accept(result));
                    });
                } catch (RejectedExecutionException full) {
                    send(busy());
                }
            });
        }

        void send(Reply reply) {
            if (!client.isOpen() || exchange.isComplete()) {
                reply.onDone().run();
                return;
            }
            int length = reply.body().remaining();
            if (length > SMALL_REPLY && !reply.body().isDirect() && !clients.hasRoomFor(length)) {
                reply.onDone().run();
                send(busy());
                return;
            }
            client.startSending(reply);
            HeaderMap headers = exchange.setStatusCode(reply.status()).getResponseHeaders();
            headers.put(Headers.CONTENT_TYPE, reply.contentType());
            headers.put(Headers.X_CONTENT_TYPE_OPTIONS, "nosniff");
            headers.put(Headers.CACHE_CONTROL, "no-store");
            putAll(headers, reply.headers());
            putAll(headers, config.headers());
            if (reply.content().isPresent()) {
                offload(streamThread, () -> stream(reply.content().get(), reply.isEncoded()), this::endStream);
            } else {
                headers.put(Headers.CONTENT_LENGTH, length);
                exchange.getResponseSender().send(reply.body().duplicate());
            }
        }

        /** Runs on the stream thread, and tells whether all of it was sent. */
        private boolean stream(Reply.Content content, boolean gzip) {
            try {
                new StreamedBody(exchange, clients.writeTimeout(), () -> clients.progressed(client))
                        .send(content, gzip);
                return true;
            } catch (IOException | RuntimeException failure) {
                LoggerFactory.getLogger(Exchanges.class).debug("A streamed reply broke off", failure);
                return false;
            }
        }

        /** A reply that broke off ends with the connection, so that it cannot be taken for a whole one. */
        private void endStream(boolean whole) {
            if (whole) {
                exchange.endExchange();
            } else {
                client.close();
            }
        }
    }

    private static void putAll(HeaderMap headers, Map<String, String> more) {
        more.forEach((name, value) -> headers.put(HttpString.tryFromString(name), value));
    }

    private static Reply busy() {
        return Reply.text(503, "Too many requests are waiting\n").withHeader("Retry-After", "1");
    }
}

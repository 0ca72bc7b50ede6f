package dev.gpuvitals.exporter.otlp;

import dev.gpuvitals.health.rpc.internal.GrpcException;
import dev.gpuvitals.health.rpc.internal.GrpcException.Code;
import dev.gpuvitals.health.rpc.internal.GrpcRequest;
import dev.gpuvitals.health.thread.internal.Backoff;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.export.GrpcResponse;
import io.opentelemetry.sdk.common.export.GrpcSender;
import io.opentelemetry.sdk.common.export.GrpcSenderConfig;
import io.opentelemetry.sdk.common.export.GrpcStatusCode;
import io.opentelemetry.sdk.common.export.MessageWriter;
import io.opentelemetry.sdk.common.export.RetryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends one signal over gRPC, on the SDK's thread for that signal, which has nothing else to do meanwhile. */
final class RetryingSender implements GrpcSender {
    /** Those that the OTLP specification calls retryable whatever the reply's details say. */
    private static final Set<Code> RETRYABLE = Set.of(
            Code.CANCELLED, Code.DEADLINE_EXCEEDED, Code.ABORTED, Code.OUT_OF_RANGE, Code.UNAVAILABLE, Code.DATA_LOSS);

    private final GrpcCollector collector;
    private final @Nullable RetryPolicy policy;
    private final Duration timeout;
    private volatile boolean stopped;

    RetryingSender(GrpcSenderConfig config) {
        collector = new GrpcCollector(config);
        policy = config.getRetryPolicy();
        timeout = config.getTimeout();
    }

    @Override
    public void send(MessageWriter message, Consumer<GrpcResponse> onResponse, Consumer<Throwable> onError) {
        try {
            deliver(collector.encode(message));
            onResponse.accept(new Response(Code.OK, null));
        } catch (GrpcException failure) {
            if (failure.getCause() == null) {
                onResponse.accept(new Response(failure.code(), failure.getMessage()));
            } else {
                // The cause tells a refused connection from an untrusted certificate, and the status does not.
                onError.accept(failure.getCause());
            }
        } catch (IOException | RuntimeException failure) {
            onError.accept(failure);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            onError.accept(stopping);
        }
    }

    @Override
    public CompletableResultCode shutdown() {
        stopped = true;
        return CompletableResultCode.ofSuccess();
    }

    private void deliver(GrpcRequest request) throws IOException, InterruptedException {
        if (policy == null) {
            collector.export(request, timeout);
            return;
        }
        long began = System.nanoTime();
        Backoff pauses = new Backoff(
                policy.getInitialBackoff(),
                policy.getMaxBackoff(),
                policy.getBackoffMultiplier(),
                () -> ThreadLocalRandom.current().nextDouble(0.8, 1.2));
        for (int attempt = 1; ; attempt++) {
            try {
                collector.export(request, timeLeft(began));
                return;
            } catch (GrpcException failure) {
                Duration pause = pauses.next();
                if (stopped
                        || attempt >= policy.getMaxAttempts()
                        || !RETRYABLE.contains(failure.code())
                        || pause.compareTo(timeLeft(began)) >= 0) {
                    throw failure;
                }
                Thread.sleep(pause.toMillis());
            }
        }
    }

    private Duration timeLeft(long began) {
        return timeout.minusNanos(System.nanoTime() - began);
    }

    private record Response(Code code, @Nullable String description) implements GrpcResponse {
        @Override
        public GrpcStatusCode getStatusCode() {
            return GrpcStatusCode.fromValue(code.number());
        }

        @Override
        public @Nullable String getStatusDescription() {
            return description;
        }

        @Override
        public byte[] getResponseMessage() {
            return new byte[0];
        }
    }
}

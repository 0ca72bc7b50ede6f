package dev.gpuvitals.health.rpc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gpuvitals.health.rpc.internal.GrpcClient;
import dev.gpuvitals.health.rpc.internal.GrpcException;
import dev.gpuvitals.health.rpc.internal.GrpcReply;
import dev.gpuvitals.health.rpc.internal.GrpcRequest;
import dev.gpuvitals.health.thread.internal.Runner;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.InternalMetadata;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One call of a {@code UnixChannel}. Its thread waits for the last request, makes the call and tells the listener. */
final class UnixChannelCall<Q, R> extends ClientCall<Q, R> {
    private final GrpcClient client;
    private final MethodDescriptor<Q, R> method;
    private final Context channel;
    private final Context caller = Context.current();
    private final Runner runner;
    private final Executor callbacks;
    private final Deadline deadline;
    private final List<Q> requests = new ArrayList<>();
    private final CountDownLatch lastRequest = new CountDownLatch(1);
    private final Semaphore wanted = new Semaphore(0);
    private final Context.CancellationListener canceller = ended -> cancel("its channel or context has ended", null);
    private volatile @Nullable Status cancelled;
    private volatile @Nullable Thread thread;

    UnixChannelCall(
            GrpcClient client, MethodDescriptor<Q, R> method, CallOptions options, Context channel, Runner runner) {
        this.client = client;
        this.method = method;
        this.channel = channel;
        this.runner = runner;
        callbacks = Objects.requireNonNullElse(options.getExecutor(), Runnable::run);
        Deadline never = Deadline.after(3650, TimeUnit.DAYS);
        deadline = Objects.requireNonNullElse(options.getDeadline(), never)
                .minimum(Objects.requireNonNullElse(caller.getDeadline(), never));
    }

    @Override
    public void start(Listener<R> listener, Metadata headers) {
        channel.addListener(canceller, Runnable::run);
        caller.addListener(canceller, Runnable::run);
        runner.once("grpc", () -> run(listener, toText(headers)));
    }

    @Override
    public void request(int count) {
        wanted.release(Math.min(count, Integer.MAX_VALUE - wanted.availablePermits()));
    }

    @Override
    public void sendMessage(Q message) {
        requests.add(message);
    }

    @Override
    public void halfClose() {
        lastRequest.countDown();
    }

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {
        cancelled = Status.CANCELLED.withDescription(message).withCause(cause);
        Thread running = thread;
        if (running != null) {
            running.interrupt();
        }
    }

    private void run(Listener<R> listener, Map<String, String> headers) {
        thread = Thread.currentThread();
        Status status = Status.OK;
        GrpcReply reply = null;
        try (client) {
            if (cancelled != null || !lastRequest.await(nanosLeft(), TimeUnit.NANOSECONDS)) {
                throw new InterruptedIOException();
            }
            reply = client.start(encode(headers), Duration.ofNanos(nanosLeft()));
            deliver(reply, listener);
        } catch (GrpcException failure) {
            status = Status.fromCodeValue(failure.code().number())
                    .withDescription(failure.getMessage())
                    .withCause(failure.getCause());
        } catch (InterruptedException | InterruptedIOException stopped) {
            status = deadline.isExpired()
                    ? Status.DEADLINE_EXCEEDED
                    : Objects.requireNonNullElse(cancelled, Status.CANCELLED);
        } catch (IOException failure) {
            status = Status.UNAVAILABLE.withCause(failure);
        } catch (RuntimeException failure) {
            status = Status.CANCELLED.withCause(failure);
        }
        channel.removeListener(canceller);
        caller.removeListener(canceller);
        Status end = status;
        Metadata trailers = toMetadata(reply == null ? Map.of() : reply.trailers());
        callbacks.execute(() -> listener.onClose(end, trailers));
    }

    private GrpcRequest encode(Map<String, String> headers) throws IOException {
        List<byte[]> messages = new ArrayList<>();
        for (Q request : requests) {
            try (InputStream bytes = method.streamRequest(request)) {
                messages.add(bytes.readAllBytes());
            }
        }
        return new GrpcRequest(method.getFullMethodName(), headers, messages);
    }

    private void deliver(GrpcReply reply, Listener<R> listener) throws IOException, InterruptedException {
        Metadata headers = toMetadata(reply.headers());
        tell(() -> listener.onHeaders(headers));
        while (reply.nextMessage()) {
            R message = method.parseResponse(new ByteArrayInputStream(reply.readAllBytes()));
            if (!wanted.tryAcquire(nanosLeft(), TimeUnit.NANOSECONDS)) {
                throw new InterruptedIOException();
            }
            tell(() -> listener.onMessage(message));
        }
    }

    /** It waits for each callback, so that they keep their order on any executor. */
    private void tell(Runnable callback) throws InterruptedException, InterruptedIOException {
        CountDownLatch done = new CountDownLatch(1);
        callbacks.execute(() -> {
            try {
                callback.run();
            } finally {
                done.countDown();
            }
        });
        if (!done.await(nanosLeft(), TimeUnit.NANOSECONDS)) {
            throw new InterruptedIOException();
        }
    }

    private long nanosLeft() {
        return deadline.timeRemaining(TimeUnit.NANOSECONDS);
    }

    private static Map<String, String> toText(Metadata metadata) {
        Map<String, String> fields = new HashMap<>();
        byte[][] pairs = Objects.requireNonNullElse(InternalMetadata.serialize(metadata), new byte[0][]);
        for (int i = 0; i < pairs.length; i += 2) {
            String name = new String(pairs[i], US_ASCII);
            byte[] value = isBinary(name) ? Base64.getEncoder().encode(pairs[i + 1]) : pairs[i + 1];
            fields.merge(name, new String(value, US_ASCII), (one, other) -> one + "," + other);
        }
        return fields;
    }

    private static Metadata toMetadata(Map<String, String> fields) {
        Metadata metadata = new Metadata();
        fields.forEach((name, value) -> {
            try {
                if (isBinary(name)) {
                    metadata.put(
                            Metadata.Key.of(name, Metadata.BINARY_BYTE_MARSHALLER),
                            Base64.getDecoder().decode(value));
                } else if (!name.startsWith(":")) {
                    metadata.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value);
                }
            } catch (IllegalArgumentException ignored) {
                // HTTP allows more than gRPC's metadata can hold.
            }
        });
        return metadata;
    }

    private static boolean isBinary(String name) {
        return name.endsWith(Metadata.BINARY_HEADER_SUFFIX);
    }
}

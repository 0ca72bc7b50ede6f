package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.rpc.UnixChannel;
import dev.gpuvitals.health.runtime.CriProbe.Answer;
import dev.gpuvitals.health.runtime.CriProbe.Cause;
import dev.gpuvitals.health.runtime.CriProbe.Reply;
import dev.gpuvitals.health.runtime.CriProbe.Silence;
import dev.gpuvitals.health.runtime.config.Effective;
import dev.gpuvitals.health.runtime.config.ReportedConfig;
import dev.gpuvitals.health.runtime.wire.RuntimeServiceGrpc;
import dev.gpuvitals.health.runtime.wire.StatusRequest;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.runtime.wire.VersionRequest;
import dev.gpuvitals.health.runtime.wire.VersionResponse;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** CRI calls to one run of a daemon. The only class of this package that loads gRPC. */
final class CriConnection implements AutoCloseable {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    private final Path socket;
    private final Duration deadline;
    private final UnixChannel channel;
    private boolean oldApi;
    private @Nullable Answer answer;

    CriConnection(Path socket, Duration deadline) throws IOException {
        this.socket = socket;
        this.deadline = deadline;
        this.channel = UnixChannel.open(socket, MAX_REPLY_BYTES);
    }

    Reply ask() throws IOException {
        try {
            if (answer == null) {
                VersionResponse version = firstVersion();
                boolean containerd = version.getRuntimeName().equals("containerd");
                answer = new Answer(
                        Excerpt.of(version.getRuntimeName()),
                        Excerpt.of(version.getRuntimeVersion()),
                        containerd ? reportedConfig() : Optional.empty());
            }
            // containerd is ready whenever it answers. cri-dockerd also answers while dockerd is down.
            if (answer.name().equals("containerd")) {
                version();
                return answer;
            }
            boolean ready = status(false).getStatus().getConditionsList().stream()
                    .noneMatch(condition -> condition.getType().equals("RuntimeReady") && !condition.getStatus());
            return ready ? answer : new Silence(Cause.NOT_READY);
        } catch (StatusRuntimeException failure) {
            return new Silence(cause(failure.getStatus()));
        }
    }

    @Override
    public void close() {
        channel.close();
    }

    /** Runtimes before containerd 1.6 and CRI-O 1.20 serve the same messages as v1alpha2. */
    private VersionResponse firstVersion() {
        try {
            return version();
        } catch (StatusRuntimeException failure) {
            if (failure.getStatus().getCode() != Status.Code.UNIMPLEMENTED) {
                throw failure;
            }
            oldApi = true;
            return version();
        }
    }

    /** A runtime that answers but will not describe itself is still alive. */
    private Optional<Effective> reportedConfig() throws IOException {
        try {
            String json = status(true).getInfoOrDefault("config", "");
            return ReportedConfig.parse(json);
        } catch (StatusRuntimeException failure) {
            return Optional.empty();
        }
    }

    private VersionResponse version() {
        return call(RuntimeServiceGrpc.getVersionMethod(), VersionRequest.getDefaultInstance());
    }

    private StatusResponse status(boolean verbose) {
        return call(
                RuntimeServiceGrpc.getStatusMethod(),
                StatusRequest.newBuilder().setVerbose(verbose).build());
    }

    private <Q, R> R call(MethodDescriptor<Q, R> method, Q request) {
        MethodDescriptor<Q, R> spoken = !oldApi
                ? method
                : method.toBuilder()
                        .setFullMethodName(method.getFullMethodName().replace(".v1.", ".v1alpha2."))
                        .build();
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(deadline.toMillis(), TimeUnit.MILLISECONDS);
        return ClientCalls.blockingUnaryCall(channel.channel(), spoken, options, request);
    }

    /** A failure on our side says nothing about the runtime, so it is thrown. */
    private Cause cause(Status status) throws IOException {
        if (status.getCode() == Status.Code.CANCELLED && Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("the CRI probe was interrupted");
        }
        // The JDK turns EACCES from connect into a BindException, whatever the locale.
        for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof BindException) {
                throw new AccessDeniedException(
                        socket.toString(), null, "permission denied; the CRI socket needs root");
            }
        }
        return switch (status.getCode()) {
            case DEADLINE_EXCEEDED -> Cause.TIMED_OUT;
            case UNIMPLEMENTED -> Cause.NO_CRI;
            case UNAVAILABLE -> Files.notExists(socket) ? Cause.NO_SOCKET : Cause.REFUSED;
            default -> Cause.NOT_READY;
        };
    }
}

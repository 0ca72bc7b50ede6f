package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.rpc.internal.GrpcClient;
import dev.gpuvitals.health.rpc.internal.GrpcException;
import dev.gpuvitals.health.rpc.internal.GrpcReply;
import dev.gpuvitals.health.rpc.internal.GrpcRequest;
import dev.gpuvitals.health.runtime.CriProbe.Answer;
import dev.gpuvitals.health.runtime.CriProbe.Cause;
import dev.gpuvitals.health.runtime.CriProbe.Reply;
import dev.gpuvitals.health.runtime.CriProbe.Silence;
import dev.gpuvitals.health.runtime.config.Effective;
import dev.gpuvitals.health.runtime.config.ReportedConfig;
import dev.gpuvitals.health.runtime.wire.StatusRequest;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.runtime.wire.VersionResponse;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** CRI calls to one run of a daemon. */
final class CriConnection implements AutoCloseable {
    private static final int MAX_REPLY_BYTES = 4 << 20;

    private final Path socket;
    private final Duration deadline;
    private final GrpcClient client;
    private boolean oldApi;
    private @Nullable Answer answer;

    CriConnection(Path socket, Duration deadline) {
        this.socket = socket;
        this.deadline = deadline;
        this.client = GrpcClient.ofUnixSocket(socket, MAX_REPLY_BYTES);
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
                call("Version", new byte[0], GrpcReply::remaining);
                return answer;
            }
            boolean ready = status(false).getStatus().getConditionsList().stream()
                    .noneMatch(condition -> condition.getType().equals("RuntimeReady") && !condition.getStatus());
            return ready ? answer : new Silence(Cause.NOT_READY);
        } catch (GrpcException failure) {
            return new Silence(cause(failure));
        } catch (BindException denied) {
            throw new AccessDeniedException(socket.toString(), null, "permission denied; the CRI socket needs root");
        }
    }

    @Override
    public void close() {
        client.close();
    }

    /** Runtimes before containerd 1.6 and CRI-O 1.20 serve the same messages as v1alpha2. */
    private VersionResponse firstVersion() throws IOException {
        try {
            return version();
        } catch (GrpcException failure) {
            if (failure.code() != GrpcException.Code.UNIMPLEMENTED) {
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
        } catch (GrpcException failure) {
            return Optional.empty();
        }
    }

    private VersionResponse version() throws IOException {
        return call("Version", new byte[0], message -> VersionResponse.parseFrom(message.readAllBytes()));
    }

    private StatusResponse status(boolean verbose) throws IOException {
        byte[] request = StatusRequest.newBuilder().setVerbose(verbose).build().toByteArray();
        return call("Status", request, message -> StatusResponse.parseFrom(message.readAllBytes()));
    }

    private <T> T call(String method, byte[] request, GrpcClient.Parser<T> parser) throws IOException {
        String service = oldApi ? "runtime.v1alpha2.RuntimeService/" : "runtime.v1.RuntimeService/";
        return client.call(GrpcRequest.of(service + method, request), deadline, parser);
    }

    private Cause cause(GrpcException failure) {
        return switch (failure.code()) {
            case DEADLINE_EXCEEDED -> Cause.TIMED_OUT;
            case UNIMPLEMENTED -> Cause.NO_CRI;
            case UNAVAILABLE -> Files.notExists(socket) ? Cause.NO_SOCKET : Cause.REFUSED;
            default -> Cause.NOT_READY;
        };
    }
}

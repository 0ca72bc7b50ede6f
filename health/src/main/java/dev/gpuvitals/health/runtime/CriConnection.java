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
import dev.gpuvitals.health.runtime.wire.RuntimeCondition;
import dev.gpuvitals.health.runtime.wire.RuntimeStatus;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.runtime.wire.VersionResponse;
import java.io.IOException;
import java.io.InputStream;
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
    private static final byte[] NO_FIELDS = {};

    /** A {@code StatusRequest} whose first field, {@code verbose}, is true. */
    private static final byte[] VERBOSE = {0x08, 1};

    private static final int MAP_KEY = 1;
    private static final int MAP_VALUE = 2;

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
                Answer version = firstVersion();
                boolean containerd = version.name().equals("containerd");
                answer = containerd ? new Answer(version.name(), version.version(), reportedConfig()) : version;
            }
            // containerd is ready whenever it answers. cri-dockerd also answers while dockerd is down.
            if (answer.name().equals("containerd")) {
                call("Version", NO_FIELDS, GrpcReply::remaining);
                return answer;
            }
            return call("Status", NO_FIELDS, CriConnection::isReady) ? answer : new Silence(Cause.NOT_READY);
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
    private Answer firstVersion() throws IOException {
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
            return ReportedConfig.parse(call("Status", VERBOSE, CriConnection::configOf));
        } catch (GrpcException failure) {
            return Optional.empty();
        }
    }

    private Answer version() throws IOException {
        return call("Version", NO_FIELDS, CriConnection::versionOf);
    }

    static Answer versionOf(InputStream reply) throws IOException {
        CriMessage version = CriMessage.read(reply);
        return new Answer(
                Excerpt.of(version.text(VersionResponse.RUNTIME_NAME_FIELD_NUMBER)),
                Excerpt.of(version.text(VersionResponse.RUNTIME_VERSION_FIELD_NUMBER)),
                Optional.empty());
    }

    static boolean isReady(InputStream reply) throws IOException {
        for (CriMessage status : CriMessage.read(reply).messages(StatusResponse.STATUS_FIELD_NUMBER)) {
            for (CriMessage condition : status.messages(RuntimeStatus.CONDITIONS_FIELD_NUMBER)) {
                if (condition.text(RuntimeCondition.TYPE_FIELD_NUMBER).equals("RuntimeReady")
                        && !condition.flag(RuntimeCondition.STATUS_FIELD_NUMBER)) {
                    return false;
                }
            }
        }
        return true;
    }

    static String configOf(InputStream reply) throws IOException {
        String config = "";
        for (CriMessage entry : CriMessage.read(reply).messages(StatusResponse.INFO_FIELD_NUMBER)) {
            if (entry.text(MAP_KEY).equals("config")) {
                config = entry.text(MAP_VALUE);
            }
        }
        return config;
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

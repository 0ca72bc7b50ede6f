package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.rpc.internal.GrpcClient;
import dev.gpuvitals.health.rpc.internal.GrpcException;
import dev.gpuvitals.health.rpc.internal.GrpcRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the kubelet which containers hold which GPUs. Owned by the tracker's thread. */
final class KubeletClient implements MappingInput<List<Allocation>> {
    /** Replies of 6 MB are seen where a plugin counts something small in devices. */
    static final int MAX_REPLY_BYTES = 16 << 20;

    private static final Duration DEADLINE = Duration.ofSeconds(10);
    private static final GrpcRequest LIST = GrpcRequest.of("v1.PodResourcesLister/List", new byte[0]);

    private final HostRoot host;
    private final String socket;
    private final ReplyReader reader;
    private @Nullable GrpcClient client;

    KubeletClient(HostRoot host, WorkloadSettings settings) {
        this.host = host;
        this.socket = settings.kubeletSocket();
        this.reader = new ReplyReader(settings.resourceNames());
    }

    @Override
    public List<Allocation> read() throws IOException {
        if (client == null) {
            if (!host.exists(socket)) {
                throw new IOException(socket + ": no such socket; is the kubelet's pod-resources folder mounted?");
            }
            client = GrpcClient.ofUnixSocket(host.resolve(socket), MAX_REPLY_BYTES);
        }
        try {
            return client.call(LIST, DEADLINE, reader::parse);
        } catch (IOException failure) {
            close();
            throw new IOException(socket + ": " + describe(failure), failure);
        }
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    private static String describe(IOException failure) {
        if (failure instanceof GrpcException status && status.getCause() == null) {
            return status.code() == GrpcException.Code.DEADLINE_EXCEEDED
                    ? "no answer within " + DEADLINE.toSeconds() + " s"
                    : status.code() + ": " + status.getMessage();
        }
        return String.valueOf(failure.getMessage());
    }
}
